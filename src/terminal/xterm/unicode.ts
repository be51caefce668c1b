import "./unpooled.ts";
import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import type { IUnicodeVersionProvider } from "@xterm/headless";
import { restorePool } from "./unpooled.ts";

restorePool();

/** Unassigned pictographs count too: they are reserved for emoji, which may be newer than this Node. */
const WIDE_EMOJI = /(?=\p{Extended_Pictographic})[\p{Emoji_Presentation}\p{Unassigned}]/u;
const OLD_EMOJI = 0x1f600;

/** Widths and grapheme breaks. xterm's own tables stop at Unicode 6, and its addon's widths at Unicode 13. */
export const unicode = loadProvider();

function loadProvider(): IUnicodeVersionProvider {
  // The addon gives its providers only to a terminal; the one that knows graphemes comes last.
  const providers: IUnicodeVersionProvider[] = [];
  const terminal = { unicode: { register: (provider: IUnicodeVersionProvider) => providers.push(provider) } };
  new UnicodeGraphemesAddon().activate(terminal as never);
  const addon = providers.at(-1)!;
  const known = (code: number) => (code > OLD_EMOJI && WIDE_EMOJI.test(String.fromCodePoint(code)) ? OLD_EMOJI : code);
  return {
    version: addon.version,
    wcwidth: (code) => addon.wcwidth(known(code)),
    charProperties: (code, preceding) => addon.charProperties(known(code), preceding),
  };
}

// `charProperties` returns a state: whether the character joins the last one, the cluster's width, and a break class.
export const joins = (state: number) => (state & 1) === 1;
export const widthOf = (state: number) => (state >> 1) & 3;
export const withWidth = (state: number, width: number) => (state & ~6) | (width << 1);
const breakClassOf = (state: number) => (state >> 3) & 15;

/** Other, and the two classes of whole Hangul syllables. */
const STANDALONE_CLASSES = new Set([0, 8, 9]);
const AFTER_A_LETTER = unicode.charProperties(0x61, 0);
/** Controls, zero-width spaces, separators and direction overrides. The addon gives each a cell, and no terminal does. */
const INVISIBLE = /[\p{Cc}\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb]/u;

/** The first two are also widths: such a character never joins the one before it. */
export const CharKind = { narrow: 1, wide: 2, contextual: 3, mark: 4, invisible: 5 } as const;

const kinds = new Uint8Array(0x20000);

export function kindOf(code: number): number {
  return code < kinds.length ? (kinds[code] ||= classify(code)) : classify(code);
}

function classify(code: number): number {
  if (INVISIBLE.test(String.fromCodePoint(code))) return CharKind.invisible;
  if (joins(unicode.charProperties(code, AFTER_A_LETTER))) return CharKind.mark;
  const state = unicode.charProperties(code, 0);
  return STANDALONE_CLASSES.has(breakClassOf(state)) ? widthOf(state) : CharKind.contextual;
}

/** In UTF-16 units. The longest emoji takes 15; marks beyond this are dropped, so a cell has a bounded size. */
export const CLUSTER_LIMIT = 32;
