// Changes to a layout that is on screen. Each returns a new layout.
import { cellsOf, type Direction, type Layout, mapCells } from "./layout.ts";
import { type Axis, type Rect, sharesOf, smallest, type Tile } from "./tile.ts";

export type Side = "left" | "right" | "up" | "down";

/** The layout without `cell`, or undefined if nothing is left. Even parts stay even; otherwise a neighbour gets its share. */
export function without<T>(layout: Layout<T>, cell: T): Layout<T> | undefined {
  if (layout.type === "cell") return layout.cell === cell ? undefined : layout;
  const rests = layout.parts.map((part) => without(part, cell));
  const gone = rests.indexOf(undefined);
  const isEven = gone < 0 || layout.parts.every(({ percent }) => percent === undefined);
  const shares = sharesOf(layout.parts);
  const heir = gone === 0 ? 1 : gone - 1;
  const parts = rests.flatMap((rest, index) => {
    if (!rest || isEven) return rest ?? [];
    return { ...rest, percent: (shares[index] ?? 0) + (index === heir ? (shares[gone] ?? 0) : 0) || 1 };
  });
  return parts.length > 1 ? { ...layout, parts } : parts[0] && { ...parts[0], percent: layout.percent };
}

/** Changes each cell, and takes out as `without` does those that change to undefined. */
export function keepCells<T, U extends object>(
  layout: Layout<T>,
  change: (cell: T) => U | undefined,
): Layout<U> | undefined {
  const boxed = mapCells(layout, (cell) => ({ changed: change(cell) }));
  let rest: typeof boxed | undefined = boxed;
  for (const box of cellsOf(boxed)) if (rest && !box.changed) rest = without(rest, box);
  return rest && mapCells(rest, ({ changed }) => changed as U);
}

/** The layout with `others` in a narrow column on its right. */
export function besideOthers<T>(layout: Layout<T>, others: T[]): Layout<T> {
  if (others.length === 0) return layout;
  return {
    type: "columns",
    parts: [
      { ...layout, percent: 70 },
      { type: "rows", parts: others.map((cell) => ({ type: "cell", cell })) },
    ],
  };
}

/** Puts `added` after `cell`, with half of its place. */
export function splitAt<T>(layout: Layout<T>, cell: T, added: T, direction: Direction): Layout<T> {
  const pair = (percent?: number) => [cell, added].map((cell): Layout<T> => ({ type: "cell", cell, percent }));
  if (layout.type === "cell")
    return layout.cell === cell ? { type: direction, parts: pair(), percent: layout.percent } : layout;
  const shares = sharesOf(layout.parts);
  const at =
    layout.type === direction ? layout.parts.findIndex((part) => part.type === "cell" && part.cell === cell) : -1;
  const parts = layout.parts.flatMap((part, index) => {
    if (at < 0) return splitAt(part, cell, added, direction);
    const percent = shares[index] || 1;
    return index === at ? pair(percent / 2) : { ...part, percent };
  });
  return { ...layout, parts };
}

/** Moves the border on one side of `cell` right or down by `distance`. Undefined if that side is the area's edge. */
export function moveBorder<T>(
  layout: Layout<T>,
  tiles: Tile<T>[],
  cell: T,
  side: Side,
  distance: number,
): Layout<T> | undefined {
  if (layout.type === "cell") return undefined;
  const at = layout.parts.findIndex((part) => cellsOf(part).includes(cell));
  const holder = layout.parts[at];
  if (!holder) return undefined;
  const inner = moveBorder(holder, tiles, cell, side, distance);
  if (inner) return { ...layout, parts: layout.parts.with(at, inner) };

  const axis = side === "left" || side === "right" ? "width" : "height";
  const first = side === "left" || side === "up" ? at - 1 : at;
  const [before, after] = [layout.parts[first], layout.parts[first + 1]];
  if (layout.type !== (axis === "width" ? "columns" : "rows") || !before || !after) return undefined;

  const spare = (part: Layout<T>) => Math.max(0, lengthOf(part, tiles, axis) - smallest(part, axis));
  const step = Math.max(-spare(before), Math.min(distance, spare(after)));
  const total = lengthOf(layout, tiles, axis) || 1;
  const parts = layout.parts.map((part) => {
    const change = part === before ? step : part === after ? -step : 0;
    return { ...part, percent: (100 * (lengthOf(part, tiles, axis) + change)) / total || 1 };
  });
  return { ...layout, parts };
}

function lengthOf<T>(layout: Layout<T>, tiles: Tile<T>[], axis: Axis): number {
  const cells = new Set(cellsOf(layout));
  const spans = tiles.filter(({ cell }) => cells.has(cell)).map(({ rect }) => span(rect, axis));
  return Math.max(...spans.map(({ end }) => end)) - Math.min(...spans.map(({ start }) => start));
}

/** The cells that touch one side of `cell`. */
export function neighbours<T>(tiles: Tile<T>[], cell: T, side: Side): T[] {
  const own = tiles.find((tile) => tile.cell === cell)?.rect;
  if (!own) return [];
  const [along, across]: [Axis, Axis] = side === "left" || side === "right" ? ["width", "height"] : ["height", "width"];
  const touches = (rect: Rect) =>
    side === "left" || side === "up"
      ? span(rect, along).end === span(own, along).start
      : span(rect, along).start === span(own, along).end;
  const faces = (rect: Rect) =>
    span(rect, across).start < span(own, across).end && span(own, across).start < span(rect, across).end;
  return tiles.filter((tile) => tile.cell !== cell && touches(tile.rect) && faces(tile.rect)).map((tile) => tile.cell);
}

function span(rect: Rect, axis: Axis): { start: number; end: number } {
  const start = axis === "width" ? rect.x : rect.y;
  return { start, end: start + rect[axis] };
}
