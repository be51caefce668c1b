export type Direction = "columns" | "rows" | "stack";

/** A tree of splits with a `T` at each leaf. `percent` is a part's share of its parent. */
export type Layout<T> = Leaf<T> | Split<T>;

export interface Leaf<T> {
  type: "cell";
  cell: T;
  percent?: number;
}

export interface Split<T> {
  type: Direction;
  parts: Layout<T>[];
  percent?: number;
}

/** The leaves in reading order. */
export function cellsOf<T>(layout: Layout<T>): T[] {
  return layout.type === "cell" ? [layout.cell] : layout.parts.flatMap(cellsOf);
}

/** Replaces each leaf, in reading order, with a layout that takes over its share. */
export function expandCells<T, U>(layout: Layout<T>, expand: (cell: T) => Layout<U>): Layout<U> {
  if (layout.type !== "cell") return { ...layout, parts: layout.parts.map((part) => expandCells(part, expand)) };
  const { percent: _own, ...expanded } = expand(layout.cell);
  return layout.percent === undefined ? expanded : { ...expanded, percent: layout.percent };
}

export function mapCells<T, U>(layout: Layout<T>, change: (cell: T) => U): Layout<U> {
  return expandCells(layout, (cell) => ({ type: "cell", cell: change(cell) }));
}
