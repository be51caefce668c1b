import fc from "fast-check";
import { expect, test } from "vitest";
import { cellsOf, mapCells } from "../../src/layout/layout.ts";
import { parseLayout } from "../../src/layout/parse.ts";
import { moveBorder, neighbours, splitAt, without } from "../../src/layout/rearrange.ts";
import { smallest, tile } from "../../src/layout/tile.ts";
import { seeded } from "../support/seeded.ts";

const SEEDED = seeded(20_260_101, 1500);

const percent = fc.option(fc.integer({ min: 1, max: 100 }), { nil: undefined, freq: 2 });
const { layout: shapes } = fc.letrec((again) => ({
  layout: fc.oneof(
    { maxDepth: 4, depthSize: "small" },
    fc.record({ type: fc.constant("cell"), percent }),
    fc.record({
      type: fc.constantFrom("columns", "rows", "stack"),
      parts: fc.array(again("layout"), { minLength: 1, maxLength: 4 }),
      percent,
    }),
  ),
}));
const layouts = shapes.map((shape) => {
  let count = 0;
  return mapCells(shape, () => count++);
});
const side = fc.oneof(fc.nat(6), fc.nat(120));
const areas = fc.record({ x: fc.nat(5), y: fc.nat(5), width: side, height: side });

const area = (width, height) => ({ x: 0, y: 0, width, height });
const parse = (spec) => mapCells(parseLayout(spec), ({ name }) => name);
const places = (tiles) => tiles.map(({ cell, rect }) => `${cell} ${rect.x},${rect.y} ${rect.width}x${rect.height}`);

function expectExactCover(tiles, { x, y, width, height }) {
  const covers = new Uint8Array(width * height);
  for (const { rect } of tiles) {
    const isWhole = Object.values(rect).every((value) => Number.isInteger(value) && value >= 0);
    const isInside =
      rect.x >= x && rect.y >= y && rect.x + rect.width <= x + width && rect.y + rect.height <= y + height;
    expect(isWhole && isInside, JSON.stringify(rect)).toBe(true);
    for (let row = rect.y - y; row < rect.y - y + rect.height; row++)
      for (let column = rect.x - x; column < rect.x - x + rect.width; column++) covers[row * width + column]++;
  }
  expect(covers.every((count) => count === 1)).toBe(true);
}

test("the rectangles fill any area and never overlap, whichever cell is open", () => {
  fc.assert(
    fc.property(layouts, areas, fc.nat(30), (layout, area, open) => {
      const tiles = tile(layout, area, (cell) => Number(cell === open));
      expect(tiles.map(({ cell }) => cell)).toEqual(cellsOf(layout));
      expect(tiles[open]?.unfolded).toBeUndefined();
      expectExactCover(tiles, area);
    }),
    SEEDED,
  );
});

test("every cell has room for its program as soon as the area allows", () => {
  fc.assert(
    fc.property(layouts, fc.nat(20), fc.nat(20), (layout, wider, taller) => {
      const tiles = tile(layout, area(smallest(layout, "width") + wider, smallest(layout, "height") + taller));
      for (const { rect, unfolded = rect } of tiles) expect(unfolded.width >= 3 && unfolded.height >= 2).toBe(true);
    }),
    SEEDED,
  );
});

test("splitting, closing and dragging leave a layout that still fills its area", () => {
  const directions = fc.constantFrom("columns", "rows", "stack");
  const sides = fc.constantFrom("left", "right", "up", "down");
  fc.assert(
    fc.property(
      layouts,
      areas,
      fc.nat(),
      directions,
      sides,
      fc.integer({ min: -50, max: 50 }),
      (layout, area, pick, direction, side, distance) => {
        const cell = pick % cellsOf(layout).length;
        const split = splitAt(layout, cell, -1, direction);
        const moved = moveBorder(split, tile(split, area), cell, side, distance) ?? split;
        const closed = without(moved, cell);
        expect(cellsOf(closed)).toEqual(cellsOf(layout).with(cell, -1));
        for (const step of [split, moved, closed]) expectExactCover(tile(step, area), area);
      },
    ),
    SEEDED,
  );
});

test("percentages are kept, and the other parts share the rest", () => {
  expect(places(tile(parse("a=60,(b,c)+d"), area(200, 50)))).toEqual([
    "a 0,0 120x50",
    "b 120,0 40x25",
    "c 160,0 40x25",
    "d 120,25 80x25",
  ]);
});

test("a stack opens one part and gives each of the others a line", () => {
  const stack = parse("a/b/c");
  expect(places(tile(stack, area(80, 20)))).toEqual(["a 0,0 80x18", "b 0,18 80x1", "c 0,19 80x1"]);
  const tiles = tile(stack, area(80, 20), (cell) => Number(cell === "b"));
  expect(places(tiles)).toEqual(["a 0,0 80x1", "b 0,1 80x18", "c 0,19 80x1"]);
  expect(tiles[2].unfolded).toEqual({ x: 0, y: 2, width: 80, height: 18 });
});

test("a border moves by exactly the distance, and stops short of crushing a cell", () => {
  const layout = parse("a,b+c,d");
  const tiles = tile(layout, area(90, 20));
  const widths = (side, distance) =>
    tile(moveBorder(layout, tiles, "c", side, distance), area(90, 20)).map(({ rect }) => rect.width);
  expect(widths("right", 7)).toEqual([30, 37, 37, 23]);
  expect(widths("left", -500)).toEqual([3, 57, 57, 30]);
  expect(moveBorder(layout, tiles, "c", "down", 1)).toBeUndefined();
});

test("neighbours are the cells that share a side", () => {
  const tiles = tile(parse("a,b+c,d"), area(90, 20));
  expect(neighbours(tiles, "a", "right")).toEqual(["b", "c"]);
  expect(neighbours(tiles, "c", "up")).toEqual(["b"]);
  expect(neighbours(tiles, "d", "right")).toEqual([]);
});

test("closing a split gives its place back, and even parts stay even", () => {
  const widths = (layout) => tile(layout, area(120, 20)).map(({ rect }) => rect.width);
  const split = splitAt(parse("a,b,c"), "b", "new", "columns");
  expect(widths(split)).toEqual([40, 20, 20, 40]);
  expect(widths(without(split, "new"))).toEqual([40, 40, 40]);
  expect(widths(without(parse("a,b,c"), "b"))).toEqual([60, 60]);
  expect(widths(without(parse("(a=90+b)=25,c"), "b"))).toEqual([30, 90]);
});
