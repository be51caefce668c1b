import { RimzError } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import type { Direction, Layout } from "./layout.ts";

export interface Cell {
  name: string;
  role?: string;
}

export const MAX_CELLS = 256;
export const MAX_NESTING = 32;

/** Loosest first. */
const OPERATORS: [symbol: string, direction: Direction][] = [
  [",", "columns"],
  ["+", "rows"],
  ["/", "stack"],
];

const WORD = /^[\p{L}\p{M}\p{N}._-]+$/u;
const TOKEN = /[\p{L}\p{M}\p{N}._-]+|\S/gu;
const HINT = "`,` splits columns, `+` tiles rows, `/` stacks, and =N sizes a part: vim=60,(claude,codex:reviewer)+term";

/** Reads a layout such as `vim=60,(claude,codex)+term`. Names are not resolved here. */
export function parseLayout(spec: string): Layout<Cell> {
  const tokens = [...spec.matchAll(TOKEN)];
  let position = 0;
  let cells = 0;

  const layout = split(0, 0);
  if (position < tokens.length) fail(`expected \`,\`, \`+\` or \`/\`, found ${found()}`);
  return layout;

  function split(level: number, depth: number): Layout<Cell> {
    const operator = OPERATORS[level];
    if (!operator) return sized(depth);
    const [symbol, type] = operator;
    const start = position;
    const first = split(level + 1, depth);
    const parts = [first];
    while (take(symbol)) parts.push(split(level + 1, depth));
    if (parts.length === 1) return first;

    const claimed = parts.reduce((sum, part) => sum + (part.percent ?? 0), 0);
    if (type === "stack" && claimed > 0)
      fail("stacked panes share one place, so size the whole stack: (a/b)=60", start);
    if (claimed > 100) fail(`these sizes add up to ${claimed} percent`, start);
    if (claimed === 100 && parts.some((part) => !part.percent))
      fail("these sizes leave no room for the other parts", start);
    return { type, parts };
  }

  function sized(depth: number): Layout<Cell> {
    const part = take("(") ? group(depth + 1) : cell();
    if (!take("=")) return part;
    const digits = tokens[position]?.[0] ?? "";
    if (!/^\d+$/.test(digits) || Number(digits) < 1 || Number(digits) > 100)
      fail(`expected a percentage from 1 to 100, found ${found()}`);
    position++;
    return { ...part, percent: Number(digits) };
  }

  function group(depth: number): Layout<Cell> {
    if (depth > MAX_NESTING) fail(`parentheses nest at most ${MAX_NESTING} deep`, position - 1);
    const inner = split(0, depth);
    if (!take(")")) fail(`expected \`)\`, found ${found()}`);
    return inner;
  }

  function cell(): Layout<Cell> {
    if (++cells > MAX_CELLS) fail(`a layout holds at most ${MAX_CELLS} panes`);
    const name = word("a name");
    return { type: "cell", cell: take(":") ? { name, role: word("a role") } : { name } };
  }

  function word(expected: string): string {
    const text = tokens[position]?.[0] ?? "";
    if (!WORD.test(text)) fail(`expected ${expected}, found ${found()}`);
    position++;
    return text;
  }

  function take(symbol: string): boolean {
    const present = tokens[position]?.[0] === symbol;
    if (present) position++;
    return present;
  }

  function found(): string {
    const token = tokens[position];
    return token ? `\`${printable(token[0].slice(0, 40))}\`` : "the end";
  }

  function fail(problem: string, at = position): never {
    const index = tokens[at]?.index ?? spec.length;
    const from = Math.max(0, index - 60);
    const excerpt = `  ${printable(spec.slice(from, index + 16))}\n  ${" ".repeat(index - from)}^`;
    throw new RimzError("INVALID_LAYOUT", `bad layout at column ${index + 1}: ${problem}\n${excerpt}`, HINT);
  }
}
