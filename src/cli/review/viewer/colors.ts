// The colours of added and removed lines, for the terminal's own background.

import { channelsOf } from "../../../terminal/grid/palette.ts";
import type { Color, Style } from "../../../terminal/grid/style.ts";
import type { ColorDepth } from "../../../terminal/paint/outer-terminal.ts";

export type DiffColors = Record<"+" | "-", { line: Style; sign: Style; word: Style }>;

const [RED, GREEN] = [1, 2];
const HUES = { "+": 0x2ea043, "-": 0xf85149 };
/** The nearest of 256 colours to a faint tint is a grey. */
const INDEXED = {
  dark: { "+": [22, 28], "-": [52, 124] },
  light: { "+": [194, 157], "-": [224, 217] },
} as const;

/** Tints where the terminal has told its colours, as `rgb:RRRR/GGGG/BBBB`, and coloured text otherwise. */
export function diffColors(depth: ColorDepth, told: { foreground?: string; background?: string }): DiffColors {
  const [text, ground] = [rgbOf(told.foreground), rgbOf(told.background)];
  const stylesOf = (sign: "+" | "-") => {
    const fg = sign === "+" ? GREEN : RED;
    if (text === undefined || ground === undefined || depth === "16" || depth === "none")
      return { line: { fg }, sign: { fg }, word: { fg, inverse: true } };
    const [red, green, blue] = channelsOf(ground);
    const [faint, strong] =
      depth === "256"
        ? INDEXED[0.3 * red + 0.6 * green + 0.1 * blue < 128 ? "dark" : "light"][sign]
        : [mix(ground, HUES[sign], 0.16), mix(ground, HUES[sign], 0.42)];
    // A room guesses these two for a terminal that does not tell, so the text gets the one that goes with the tint.
    const line = { fg: mix(text, text, 0), bg: faint };
    return { line, sign: { ...line, bold: true }, word: { ...line, bg: strong } };
  };
  return { "+": stylesOf("+"), "-": stylesOf("-") };
}

function rgbOf(told = ""): number | undefined {
  const channels = /^rgba?:([\da-f]{2})[\da-f]*\/([\da-f]{2})[\da-f]*\/([\da-f]{2})/i.exec(told)?.slice(1);
  return channels && Number.parseInt(channels.join(""), 16);
}

function mix(one: number, other: number, share: number): Color {
  const theirs = channelsOf(other);
  const mixed = channelsOf(one).map((value, index) => Math.round(value + (theirs[index]! - value) * share));
  return `#${Buffer.from(mixed).toString("hex")}`;
}
