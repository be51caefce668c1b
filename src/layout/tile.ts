import { cellsOf, type Layout, type Split } from "./layout.ts";

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Tile<T> {
  cell: T;
  rect: Rect;
  /** Set on a cell that a stack has folded to one line: where it would be if it were open. */
  unfolded?: Rect;
}

export type Axis = "width" | "height";

/** The least that a cell gets while there is room: its title and border, and a little of its program. */
const SMALLEST: Record<Axis, number> = { width: 3, height: 2 };

/**
 * Shares `area` among the cells, in reading order. The rectangles fill it and never overlap, though in a tiny area
 * some are empty. A stack opens the part that holds its highest-ranking cell, or else its first.
 */
export function tile<T>(layout: Layout<T>, area: Rect, rank: (cell: T) => number = () => 0): Tile<T>[] {
  if (layout.type === "cell") return [{ cell: layout.cell, rect: area }];
  if (layout.type === "stack") return tileStack(layout, area, rank);
  const axis = layout.type === "columns" ? "width" : "height";
  const lengths = divide(layout, area[axis], axis);
  let offset = 0;
  return layout.parts.flatMap((part, index) => {
    const length = lengths[index] ?? 0;
    offset += length;
    return tile(part, slice(area, axis, offset - length, length), rank);
  });
}

function tileStack<T>({ parts }: Split<T>, area: Rect, rank: (cell: T) => number): Tile<T>[] {
  const ranks = parts.map((part) => Math.max(...cellsOf(part).map(rank)));
  const open = ranks.indexOf(Math.max(...ranks));
  const folded = parts.filter((_, index) => index !== open).flatMap(cellsOf).length;
  let titleLines = Math.min(folded, Math.max(0, area.height - SMALLEST.height));
  const openHeight = area.height - titleLines;
  let offset = 0;
  return parts.flatMap((part, index) => {
    const tiles = tile(part, slice(area, "height", offset, openHeight), rank);
    if (index === open) {
      offset += openHeight;
      return tiles;
    }
    return tiles.map(({ cell, rect, unfolded }) => {
      const height = Math.min(1, titleLines);
      titleLines -= height;
      offset += height;
      const whenOpen = unfolded ?? rect;
      const y = Math.min(whenOpen.y, area.y + area.height - whenOpen.height);
      return { cell, rect: slice(area, "height", offset - height, height), unfolded: { ...whenOpen, y } };
    });
  });
}

function slice(area: Rect, axis: Axis, offset: number, length: number): Rect {
  return axis === "width"
    ? { ...area, x: area.x + offset, width: length }
    : { ...area, y: area.y + offset, height: length };
}

/** Whole lengths for the parts that add up to `total`. */
function divide<T>({ parts }: Split<T>, total: number, axis: Axis): number[] {
  const least = parts.map((part) => smallest(part, axis));
  if (sum(least) >= total) return apportion(least, total);
  const wished = apportion(sharesOf(parts), total);
  const spare = wished.map((length, index) => Math.max(0, length - (least[index] ?? 0)));
  if (sum(spare) === total - sum(least)) return wished;
  return apportion(spare, total - sum(least)).map((extra, index) => extra + (least[index] ?? 0));
}

/** Each part's percent. Parts that state none share what is left. */
export function sharesOf<T>(parts: Layout<T>[]): number[] {
  const stated = parts.flatMap(({ percent }) => percent ?? []);
  const rest = Math.max(0, 100 - sum(stated)) / (parts.length - stated.length);
  return parts.map(({ percent }) => percent ?? rest);
}

/** Rounds the running total, not each share, so that no error builds up. */
function apportion(weights: number[], total: number): number[] {
  const whole = sum(weights);
  let weightSoFar = 0;
  let given = 0;
  return weights.map((weight) => {
    weightSoFar += weight;
    const length = Math.round((weightSoFar / whole) * total) - given;
    given += length;
    return length;
  });
}

/** The length below which some cell of `layout` would lose its program's area. */
export function smallest<T>(layout: Layout<T>, axis: Axis): number {
  if (layout.type === "cell") return SMALLEST[axis];
  const needs = layout.parts.map((part) => smallest(part, axis));
  if (layout.type === "stack" && axis === "height") return Math.max(...needs) + cellsOf(layout).length - 1;
  return layout.type === (axis === "width" ? "columns" : "rows") ? sum(needs) : Math.max(...needs);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function contains({ x, y, width, height }: Rect, point: { x: number; y: number }): boolean {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
}
