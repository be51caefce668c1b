import * as cell from "../grid/cells.ts";
import { channelsOf, nearestOf16, nearestOf256, paletteRgb } from "../grid/palette.ts";
import type { ColorDepth } from "./outer-terminal.ts";

type Flags = readonly (readonly [flag: number, parameter: number])[];

const FOREGROUND_FLAGS: Flags = [
  [cell.BOLD, 1],
  [cell.UNDERLINE, 4],
  [cell.BLINK, 5],
  [cell.INVERSE, 7],
  [cell.INVISIBLE, 8],
  [cell.STRIKETHROUGH, 9],
];
const BACKGROUND_FLAGS: Flags = [
  [cell.DIM, 2],
  [cell.ITALIC, 3],
  [cell.OVERLINE, 53],
];

/** The attributes that the outer terminal is writing with, and the sequences that change them. */
export class Pen {
  readonly #depth: ColorDepth;
  #fg = 0;
  #bg = 0;
  #underline = 0;
  #link = "";

  constructor(depth: ColorDepth) {
    this.#depth = depth;
  }

  change(fg: number, bg: number, { underline, link }: cell.Decoration): string {
    let output = "";
    bg &= ~cell.DECORATED;
    fg |= 0;
    if (!(fg & cell.UNDERLINE)) underline = 0;
    if (fg !== this.#fg || bg !== this.#bg || underline !== this.#underline) output += this.#restyle(fg, bg, underline);
    if (link !== this.#link) output += `\x1b]8;${link || ";"}\x1b\\`;
    this.#link = link;
    return output;
  }

  #restyle(fg: number, bg: number, underline: number): string {
    const losesFlag = ((this.#fg & ~fg) | (this.#bg & ~bg)) & ~cell.COLOR;
    const resets = losesFlag !== 0 || (fg | bg) === 0 || (this.#underline !== 0 && underline !== this.#underline);
    if (resets) this.#fg = this.#bg = this.#underline = 0;

    let parameters = resets ? ";0" : "";
    parameters += flagParameters(FOREGROUND_FLAGS, fg & ~this.#fg) + flagParameters(BACKGROUND_FLAGS, bg & ~this.#bg);
    if ((fg ^ this.#fg) & cell.COLOR) parameters += this.#colorParameter(fg, 30);
    if ((bg ^ this.#bg) & cell.COLOR) parameters += this.#colorParameter(bg, 40);
    const extras = underline === this.#underline ? "" : this.#underlineSequences(underline);
    this.#fg = fg;
    this.#bg = bg;
    this.#underline = underline;
    return (parameters && `\x1b[${parameters.slice(1)}m`) + extras;
  }

  #colorParameter(word: number, base: 30 | 40): string {
    if (this.#depth === "none") return "";
    const color = degrade(word, this.#depth);
    const index = color & 255;
    switch (color & cell.COLOR_MODE) {
      case cell.RGB:
        return `;${base + 8};2;${(color >> 16) & 255};${(color >> 8) & 255};${index}`;
      case cell.PALETTE_256:
        return `;${base + 8};5;${index}`;
      case cell.PALETTE_16:
        return `;${index < 8 ? base + index : base + 52 + index}`;
      default:
        return `;${base + 9}`;
    }
  }

  /** Sequences of their own, after a plain underline: a terminal that knows no colons skips only these. */
  #underlineSequences(underline: number): string {
    if (this.#depth === "16" || this.#depth === "none") return "";
    const style = (underline >> cell.UNDERLINE_STYLE_SHIFT) & 7;
    const shape = style > 1 ? `\x1b[4:${style}m` : "";
    const color = degrade(underline, this.#depth);
    if (!(color & cell.COLOR_MODE)) return shape;
    const value = (color & cell.COLOR_MODE) === cell.RGB ? `2::${channelsOf(color).join(":")}` : `5:${color & 255}`;
    return `${shape}\x1b[58:${value}m`;
  }
}

function flagParameters(flags: Flags, word: number): string {
  let parameters = "";
  if (word & ~cell.COLOR) for (const [flag, parameter] of flags) if (word & flag) parameters += `;${parameter}`;
  return parameters;
}

function degrade(word: number, depth: ColorDepth): number {
  const mode = word & cell.COLOR_MODE;
  if (mode === cell.RGB && depth === "256") return cell.PALETTE_256 | nearestOf256(word);
  if (mode < cell.PALETTE_256 || depth !== "16") return word;
  if (mode === cell.RGB) return cell.PALETTE_16 | nearestOf16(word);
  const index = word & 255;
  return cell.PALETTE_16 | (index < 16 ? index : nearestOf16(paletteRgb(index)));
}
