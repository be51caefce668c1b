import { printable } from "../base/text.ts";
import { CharKind, CLUSTER_LIMIT, joins, kindOf, unicode, widthOf } from "./xterm/unicode.ts";

export interface Glyph {
  text: string;
  width: number;
}

/** Cuts text into what a pane would put in each cell. Control characters become visible pictures. */
export function glyphsOf(text: string): Glyph[] {
  const glyphs: Glyph[] = [];
  let state = 0;
  for (const char of printable(text.toWellFormed())) {
    const code = char.codePointAt(0)!;
    const kind = kindOf(code);
    const last = glyphs.at(-1);
    if (kind === CharKind.invisible || (kind === CharKind.mark && !last)) continue;
    state = unicode.charProperties(code, kind <= CharKind.wide ? 0 : state);
    if (!last || !joins(state)) glyphs.push({ text: char, width: widthOf(state) });
    else if (last.text.length < CLUSTER_LIMIT) Object.assign(last, { text: last.text + char, width: widthOf(state) });
  }
  return glyphs;
}

export function textWidth(text: string): number {
  return glyphsOf(text).reduce((total, { width }) => total + width, 0);
}

/** Shortens text to at most `width` columns, ending it with an ellipsis if anything was cut. */
export function truncate(text: string, width: number): string {
  if (textWidth(text) <= width) return text;
  let kept = "";
  let room = width - 1;
  for (const glyph of glyphsOf(text)) {
    room -= glyph.width;
    if (room < 0) break;
    kept += glyph.text;
  }
  return width > 0 ? `${kept}…` : "";
}
