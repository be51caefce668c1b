// How a line of a file looks: nothing in it is hidden, it is wrapped, and the words that changed are known.

import { diffWordsWithSpace } from "diff";
import { glyphsOf } from "../../../terminal/width.ts";

/** Offsets into a line's visible text. */
export type Range = [start: number, end: number];

const TAB = "    ";
const PLAIN = /^[ -~]*$/;
/** What takes no room, and so could reorder or hide code. Outside ASCII, a joiner or selector is part of the writing. */
const UNSEEN = /(?!(?<=[^\0-\x7f])(?:\u200d|\ufe0f))[\p{Cf}\p{Zl}\p{Zp}\p{DI}\x80-\x9f]/gu;
/** Comparing words takes time with the product of a line's length and its edits. */
const WORD_LIMITS = { length: 2000, edits: 60 };

/** Tabs become spaces, control characters their pictures, and what would be invisible its code, as in `<202e>`. */
export function visibleText(text: string, hidesReturn = false): string {
  if (PLAIN.test(text)) return text;
  const shown = (hidesReturn ? text.replace(/\r$/, "") : text)
    .replaceAll("\t", TAB)
    .replace(UNSEEN, (char) => `<${char.codePointAt(0)!.toString(16)}>`);
  return PLAIN.test(shown) ? shown : Array.from(glyphsOf(shown), (glyph) => glyph.text).join("");
}

/** Cuts visible text into pieces of at most `width` columns. */
export function wrap(text: string, width: number): Range[] {
  if (text.length * 2 <= width) return [[0, text.length]];
  if (PLAIN.test(text))
    return Array.from({ length: Math.ceil(text.length / width) }, (_, n) => [n * width, (n + 1) * width]);
  const pieces: Range[] = [];
  let [start, end, used] = [0, 0, 0];
  for (const glyph of glyphsOf(text)) {
    if (used + glyph.width > width && used > 0) {
      pieces.push([start, end]);
      [start, used] = [end, 0];
    }
    end += glyph.text.length;
    used += glyph.width;
  }
  return [...pieces, [start, end]];
}

/** The parts of one of two lines that the other lacks. None if they have too little in common for that to help. */
export function changedWords(before: string, after: string, side: "+" | "-"): Range[] {
  if (before.length + after.length > WORD_LIMITS.length) return [];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: WORD_LIMITS.edits }) ?? [];
  const ranges: Range[] = [];
  const text = side === "+" ? after : before;
  let [at, shared] = [0, 0];
  for (const { value, added, removed } of parts) {
    if (side === "+" ? removed : added) continue;
    const last = ranges.at(-1);
    if (!added && !removed) shared += value.trim().length;
    else if (last && text.slice(last[1], at).trim() === "") last[1] = at + value.length;
    else ranges.push([at, at + value.length]);
    at += value.length;
  }
  return shared * 2 >= Math.min(before.trim().length, after.trim().length) ? ranges : [];
}

/** As in less and vim with smart case: the text as typed, in any case unless it has a capital. */
export function matchesIn(text: string, query: string): Range[] {
  if (!query) return [];
  const pattern = new RegExp(query.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&"), /\p{Lu}/u.test(query) ? "gu" : "giu");
  return Array.from(text.matchAll(pattern), ({ index, 0: found }) => [index, index + found.length]);
}
