// Looks into a valibot schema, to answer which keys a table has.

/** The parts of valibot's object, record, array, optional and union schemas that describe their contents. */
export interface Shape {
  type: string;
  description?: string;
  default?: unknown;
  wrapped?: Shape;
  entries?: Record<string, Shape>;
  key?: Shape;
  value?: Shape;
  item?: Shape;
}

export type KeyPath = (string | number)[];

export function unwrap(shape: Shape): Shape {
  return shape.wrapped ? unwrap(shape.wrapped) : shape;
}

export function shapeAt(shape: Shape | undefined, [key, ...rest]: KeyPath): Shape | undefined {
  if (!shape || key === undefined) return shape;
  const { entries, value, item } = unwrap(shape);
  if (entries) return shapeAt(Object.hasOwn(entries, key) ? entries[key] : undefined, rest);
  return shapeAt(typeof key === "number" ? item : value, rest);
}

export type Table = Record<string, unknown>;

export function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce((table, key) => (isTable(table) && Object.hasOwn(table, key) ? table[key] : undefined), data);
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export interface UnknownKey {
  table: KeyPath;
  key: string;
  value: unknown;
  known: string[];
}

export function unknownKeys(shape: Shape | undefined, data: unknown, table: KeyPath = []): UnknownKey[] {
  if (!shape) return [];
  if (Array.isArray(data))
    return data.flatMap((item, index) => unknownKeys(shapeAt(shape, [index]), item, [...table, index]));
  if (!isTable(data)) return [];
  const { entries } = unwrap(shape);
  return Object.entries(data).flatMap(([key, value]) =>
    entries && !Object.hasOwn(entries, key)
      ? [{ table, key, value, known: Object.keys(entries) }]
      : unknownKeys(shapeAt(shape, [key]), value, [...table, key]),
  );
}

/** The dotted name of a key, without the positions in arrays of tables. */
export function keyName(path: KeyPath): string {
  return path.filter((key) => typeof key === "string").join(".");
}
