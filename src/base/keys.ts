/** The bits of `KeyEvent.modifiers`, as xterm and kitty number them. */
export const Modifier = { shift: 1, alt: 2, ctrl: 4, super: 8 } as const;

export interface KeyEvent {
  type: "key";
  /** What a binding is written as: "ctrl+space", "shift+enter", "alt+left", "d", "D", "?". */
  name: string;
  /** What it types, or "". */
  text: string;
  /** The character without Shift, where that is known, or a name such as "enter". */
  key: string;
  /** The character with Shift, if that is held. */
  shifted?: string;
  /** What a US layout has on this key, if the terminal said. */
  base?: string | undefined;
  modifiers: number;
  /** Bytes that must reach a pane as they came, such as those of a key named "unknown". */
  raw?: Uint8Array;
}

/** Keys sent as `CSI 1;modifiers LETTER`, or as `SS3 LETTER`. */
// oxfmt-ignore
export const LETTER_KEYS: Record<string, string> = {
  A: "up", B: "down", C: "right", D: "left", E: "begin", F: "end", H: "home", P: "f1", Q: "f2", R: "f3", S: "f4",
};

/** Keys sent as `CSI NUMBER;modifiers ~`. */
// oxfmt-ignore
export const TILDE_KEYS: Record<string, string> = {
  1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown", 7: "home", 8: "end",
  11: "f1", 12: "f2", 13: "f3", 14: "f4", 15: "f5", 17: "f6", 18: "f7", 19: "f8", 20: "f9", 21: "f10", 23: "f11", 24: "f12",
};

/** Keys that are a character, but go by a name. */
export const CHARACTER_KEYS: Record<string, string> = {
  "\t": "tab",
  "\r": "enter",
  "\x1b": "escape",
  " ": "space",
  "\x7f": "backspace",
};

const KEY_NAMES = new Set([LETTER_KEYS, TILDE_KEYS, CHARACTER_KEYS].flatMap((table) => Object.values(table)));

// oxfmt-ignore
const KEY_ALIASES = new Map(Object.entries({
  esc: "escape", return: "enter", bspace: "backspace", del: "delete", ins: "insert",
  pgup: "pageup", ppage: "pageup", pgdn: "pagedown", npage: "pagedown",
}));

// oxfmt-ignore
const MODIFIER_NAMES = new Map(Object.entries({
  ctrl: Modifier.ctrl, control: Modifier.ctrl, c: Modifier.ctrl,
  alt: Modifier.alt, meta: Modifier.alt, option: Modifier.alt, m: Modifier.alt, a: Modifier.alt,
  shift: Modifier.shift, s: Modifier.shift,
  super: Modifier.super, cmd: Modifier.super,
}));

/** Reads a key as people write one: "ctrl+b", "Ctrl-B", "C-b", "M-Left", "?". */
export function parseKey(written: string): KeyEvent | undefined {
  const [, prefixes = "", last = ""] = /^((?:[a-z]+[+-])*)(.+)$/is.exec(written.trim() || written) ?? [];
  let modifiers = 0;
  for (const prefix of prefixes.toLowerCase().split(/[+-]/).slice(0, -1)) {
    const modifier = MODIFIER_NAMES.get(prefix);
    if (!modifier) return undefined;
    modifiers |= modifier;
  }
  if (isCharacter(last)) return keyEvent(modifiers & Modifier.ctrl ? last.toLowerCase() : last, modifiers);
  const name = KEY_ALIASES.get(last.toLowerCase()) ?? last.toLowerCase();
  return KEY_NAMES.has(name) ? keyEvent(name, modifiers) : undefined;
}

/** One event for a key, in whichever form the terminal told of it. `key` is a character or a name. */
export function keyEvent(key: string, modifiers = 0, shifted?: string): KeyEvent {
  key = CHARACTER_KEYS[key] ?? key;
  if (isCharacter(key)) {
    const lower = key.toLowerCase();
    if (lower !== key && lower.toUpperCase() === key) [key, modifiers] = [lower, modifiers | Modifier.shift];
    if (modifiers & Modifier.shift) shifted ??= isCharacter(key.toUpperCase()) ? key.toUpperCase() : key;
  }
  if (!(modifiers & Modifier.shift)) shifted = undefined;

  // Shift is part of the character, except in a letter with Ctrl, where people do not mean a capital.
  const namesShift = !shifted || (modifiers & Modifier.ctrl && /\p{L}/u.test(key));
  const prefixes = (["ctrl", "alt", "shift", "super"] as const).filter(
    (name) => modifiers & Modifier[name] && (name !== "shift" || namesShift),
  );
  const name = [...prefixes, namesShift ? key : shifted].join("+");
  const typed = key === "space" ? " " : isCharacter(key) ? (shifted ?? key) : "";
  return { type: "key", name, text: modifiers & ~Modifier.shift ? "" : typed, key, shifted, modifiers };
}

export function unknownKey(raw: Uint8Array): KeyEvent {
  return { ...keyEvent("unknown"), raw };
}

function isCharacter(key: string): boolean {
  return /^.$/su.test(key);
}
