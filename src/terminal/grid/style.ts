import * as cell from "./cells.ts";

/** An index into the terminal's palette, 0 to 255, or `#rrggbb`. */
export type Color = number | `#${string}`;

export interface Style {
  fg?: Color;
  bg?: Color;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
  strikethrough?: boolean;
}

/** A foreground word with the style laid over it. What the style leaves out stays as it was. */
export function styleForeground(style: Style, word = 0): number {
  word = withFlag(word, cell.BOLD, style.bold);
  word = withFlag(word, cell.UNDERLINE, style.underline);
  word = withFlag(word, cell.INVERSE, style.inverse);
  word = withFlag(word, cell.STRIKETHROUGH, style.strikethrough);
  return withColor(word, style.fg);
}

export function styleBackground(style: Style, word = 0): number {
  word = withFlag(word, cell.DIM, style.dim);
  word = withFlag(word, cell.ITALIC, style.italic);
  return withColor(word, style.bg);
}

function withFlag(word: number, flag: number, on: boolean | undefined): number {
  if (on === undefined) return word;
  return on ? word | flag : word & ~flag;
}

function withColor(word: number, color: Color | undefined): number {
  if (color === undefined) return word;
  const flags = word & ~cell.COLOR;
  if (typeof color === "string") return flags | cell.RGB | Number.parseInt(color.slice(1, 7), 16);
  return flags | (color < 16 ? cell.PALETTE_16 : cell.PALETTE_256) | color;
}
