import { CHARACTER_KEYS, type KeyEvent, LETTER_KEYS, Modifier, TILDE_KEYS } from "../../base/keys.ts";
import { Kitty, type PaneModes } from "./events.ts";

const invert = (table: Record<string, string>) => new Map(Object.entries(table).map(([code, key]) => [key, code]));
const LETTERS = invert(LETTER_KEYS);
const NUMBERS = invert(TILDE_KEYS);
const CHARACTERS = invert(CHARACTER_KEYS);

/** What Ctrl makes of the characters outside `@` to `_` and the letters, as on a VT220. */
// oxfmt-ignore
const CONTROL_CHARACTERS: Record<string, string> = {
  " ": "\0", "2": "\0", "`": "\0", "3": "\x1b", "4": "\x1c", "5": "\x1d", "6": "\x1e", "~": "\x1e",
  "7": "\x1f", "/": "\x1f", "-": "\x1f", "8": "\x7f", "?": "\x7f", "\x7f": "\b",
};

export function encodeKey(event: KeyEvent, modes: PaneModes): string {
  const usesKitty = (modes.kittyFlags & (Kitty.disambiguate | Kitty.allKeys)) !== 0;
  if (LETTERS.has(event.key) || NUMBERS.has(event.key)) return encodeFunctionKey(event, modes, usesKitty);
  const character = CHARACTERS.get(event.key) ?? event.key;
  if (usesKitty) return encodeForKitty(event, character, modes.kittyFlags);
  const typed = event.shifted ?? character;
  if (needsModifyOtherKeys(event, typed, modes.modifyOtherKeys))
    return `\x1b[27;${event.modifiers + 1};${typed.codePointAt(0)}~`;
  return encodeLegacy(typed, event.modifiers);
}

function encodeFunctionKey({ key, modifiers }: KeyEvent, modes: PaneModes, usesKitty: boolean): string {
  // In the kitty protocol F3 has no letter: `CSI R` is also a report of the cursor's position.
  const letter = usesKitty && key === "f3" ? undefined : LETTERS.get(key);
  if (!letter) return `\x1b[${NUMBERS.get(key)}${modifiers ? `;${modifiers + 1}` : ""}~`;
  if (modifiers) return `\x1b[1;${modifiers + 1}${letter}`;
  return !usesKitty && (modes.applicationCursor || letter >= "P") ? `\x1bO${letter}` : `\x1b[${letter}`;
}

function encodeForKitty({ key, shifted, modifiers, text }: KeyEvent, character: string, flags: number): string {
  if (!(flags & Kitty.allKeys)) {
    if (text) return text;
    if (!modifiers && key !== "escape") return character;
  }
  const alternate = flags & Kitty.alternateKeys && shifted && shifted !== character ? `:${shifted.codePointAt(0)}` : "";
  const typed = flags & Kitty.text && text ? `;${text.codePointAt(0)}` : "";
  return `\x1b[${character.codePointAt(0)}${alternate}${modifiers || typed ? `;${modifiers + 1}` : ""}${typed}u`;
}

/** Level 1 is for keys whose modifiers the legacy form would lose; level 2 is for every key that is not plain text. */
function needsModifyOtherKeys({ name, modifiers, text }: KeyEvent, typed: string, level: number): boolean {
  if (level === 0 || !modifiers || text || name === "shift+tab") return false;
  if (level === 2) return true;
  if (modifiers & Modifier.ctrl) return (modifiers & Modifier.shift) !== 0 || controlOf(typed) === undefined;
  return modifiers !== Modifier.alt && typed < " ";
}

function encodeLegacy(typed: string, modifiers: number): string {
  // There is no way to say Super, and the bare character would be typed by mistake.
  if (modifiers & Modifier.super) return "";
  const escape = modifiers & Modifier.alt ? "\x1b" : "";
  if (typed === "\t" && modifiers & Modifier.shift) return `${escape}\x1b[Z`;
  return escape + (modifiers & Modifier.ctrl ? (controlOf(typed) ?? typed) : typed);
}

function controlOf(character: string): string | undefined {
  return /[@-_a-z{|}]/.test(character)
    ? String.fromCharCode(character.charCodeAt(0) & 31)
    : CONTROL_CHARACTERS[character];
}
