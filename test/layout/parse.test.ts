import fc from "fast-check";
import { expect, test } from "vitest";
import { RimzError } from "../../src/base/errors.ts";
import { cellsOf } from "../../src/layout/layout.ts";
import { MAX_CELLS, MAX_NESTING, parseLayout } from "../../src/layout/parse.ts";
import { seeded } from "../support/seeded.ts";

const SEEDED = seeded(20_240_611, 500);
const SYMBOLS = { columns: ",", rows: "+", stack: "/" };
const BINDING = ["columns", "rows", "stack", "cell"];

const word = fc.stringMatching(/^[a-z0-9é日._-]{1,6}$/);
const { layout } = fc.letrec((tie) => ({
  layout: fc.oneof({ maxDepth: 3 }, tie("leaf"), tie("split")),
  leaf: fc.record({
    type: fc.constant("cell"),
    cell: fc.record({ name: word, role: word }, { requiredKeys: ["name"] }),
  }),
  split: fc
    .tuple(
      fc.constantFrom("columns", "rows", "stack"),
      fc.array(fc.tuple(tie("layout"), fc.option(fc.integer({ min: 1, max: 24 }))), { minLength: 2, maxLength: 4 }),
    )
    .map(([type, parts]) => ({
      type,
      parts: parts.map(([part, percent]) => (percent && type !== "stack" ? { ...part, percent } : part)),
    })),
}));

/** The tokens of a layout, with only the parentheses that it needs. */
function tokensOf(node, parent?: string) {
  const bare =
    node.type === "cell"
      ? [node.cell.name, ...(node.cell.role ? [":", node.cell.role] : [])]
      : node.parts.flatMap((part, index) => [...(index > 0 ? [SYMBOLS[node.type]] : []), ...tokensOf(part, node.type)]);
  const grouped = node.type !== "cell" && (node.percent || BINDING.indexOf(node.type) <= BINDING.indexOf(parent));
  return [...(grouped ? ["(", ...bare, ")"] : bare), ...(node.percent ? ["=", `${node.percent}`] : [])];
}

function refusal(spec) {
  try {
    parseLayout(spec);
  } catch (error) {
    return error;
  }
  return undefined;
}

const cell = (name, more = {}) => ({ type: "cell", cell: { name }, ...more });

test("`,` binds loosest, then `+`, then `/`", () => {
  expect(parseLayout("a=60,b+c/d")).toEqual({
    type: "columns",
    parts: [
      cell("a", { percent: 60 }),
      { type: "rows", parts: [cell("b"), { type: "stack", parts: [cell("c"), cell("d")] }] },
    ],
  });
});

test("any layout reads back as it was written, however it is spaced", () => {
  fc.assert(
    fc.property(layout, fc.constantFrom("", " ", " \t\r\n"), (tree, space) => {
      expect(parseLayout(space + tokensOf(tree).join(space) + space)).toEqual(tree);
    }),
    SEEDED,
  );
});

test("a stray character is reported at its own column", () => {
  fc.assert(
    fc.property(layout, fc.nat(), fc.constantFrom("@", "#", ";", "'", "$"), (tree, at, stray) => {
      const tokens = tokensOf(tree);
      const before = tokens.splice(0, at % (tokens.length + 1)).join("");
      expect(refusal(before + stray + tokens.join(""))?.message).toContain(`column ${before.length + 1}:`);
    }),
    SEEDED,
  );
});

test("any text is a layout or an INVALID_LAYOUT that cannot steer a terminal", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1 0,+/():=\x1b\n".split(""), "😀") });
  fc.assert(
    fc.property(text, (spec) => {
      const error = refusal(spec);
      if (!error) return cellsOf(parseLayout(spec)).every(({ name }) => spec.includes(name));
      return error instanceof RimzError && error.code === "INVALID_LAYOUT" && !error.message.includes("\x1b");
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test.each([
  ["", 1],
  ["a,,b", 3],
  ["a+", 3],
  ["(a", 3],
  ["a)", 2],
  ["a:", 3],
  ["a=0,b", 3],
  ["a=101", 3],
  ["a=60,b=60", 1],
  ["x,(a=100+b)", 4],
  ["a=50/b", 1],
])("%j is refused at column %i", (spec, column) => {
  expect(refusal(spec)?.message).toContain(`column ${column}:`);
});

test("size and nesting are limited", () => {
  const row = (count) => Array(count).fill("a").join(",");
  const nest = (depth) => `${"(".repeat(depth)}a${")".repeat(depth)}`;
  expect(cellsOf(parseLayout(row(MAX_CELLS)))).toHaveLength(MAX_CELLS);
  expect(parseLayout(nest(MAX_NESTING))).toEqual(cell("a"));
  expect(refusal(row(MAX_CELLS + 1))?.message).toContain(`at most ${MAX_CELLS}`);
  expect(refusal(nest(100_000))?.message).toContain(`at most ${MAX_NESTING}`);
});
