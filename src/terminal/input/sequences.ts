// What each complete sequence from the outer terminal means.
import {
  CHARACTER_KEYS,
  keyEvent,
  type KeyEvent,
  LETTER_KEYS,
  Modifier,
  TILDE_KEYS,
  unknownKey,
} from "../../base/keys.ts";
import { BUTTON_CODES, type InputEvent, MouseBit, type MouseButton } from "./events.ts";
import { latinKey } from "./latin-key.ts";

/** kitty's code points for the keypad, which panes get as the ordinary keys. */
const KEYPAD_START = 57399;
const KEYPAD =
  "0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pageup pagedown home end insert delete begin".split(" ");
const isKittyFunctionKey = (code: number) => code >= 57344 && code <= 57454;

export function characterKey(character: string, modifiers = 0): KeyEvent {
  if (character >= " " || character in CHARACTER_KEYS) return keyEvent(character, modifiers);
  const key = character === "\0" ? " " : String.fromCharCode(character.charCodeAt(0) + 64).toLowerCase();
  return keyEvent(key, modifiers | Modifier.ctrl);
}

export function ss3Event(parameter: string, final: string): KeyEvent {
  // In application mode the keypad sends its characters moved up by 64.
  const key = /[Mj-y]/.test(final) ? String.fromCharCode(final.charCodeAt(0) - 64) : LETTER_KEYS[final];
  return key ? keyEvent(key, modifiersOf(Number(parameter))) : unknown(`\x1bO${parameter}${final}`);
}

/** Undefined for what no pane should see: a key's release, or the answer to a query. */
export function csiEvent(parameters: string, final: string): InputEvent | undefined {
  if (parameters === "" && (final === "I" || final === "O")) return { type: "focus", focused: final === "I" };
  if (/^<\d+;\d+;\d+$/.test(parameters) && (final === "M" || final === "m")) {
    const [code = 0, x = 1, y = 1] = parameters.slice(1).split(";").map(Number);
    return mouseEvent(code, x, y, final === "m");
  }
  if (/[^\d;:]/.test(parameters) || (parameters === "201" && final === "~")) return undefined;

  const [codes = [], [held = 1, phase] = [], [third] = []] = parameters
    .split(";")
    .map((field) => field.split(":").map(Number));
  const [number = 0] = codes;
  const modifiers = modifiersOf(held);
  if (phase === 3) return undefined;
  if (final === "u") return codePointKey(codes, modifiers);
  if (final === "~" && number === 27 && third) return codePointKey([third], modifiers);
  if (final === "Z") return keyEvent("tab", modifiers | Modifier.shift);
  const key = final === "~" ? TILDE_KEYS[number] : number <= 1 && LETTER_KEYS[final];
  return key ? keyEvent(key, modifiers) : unknown(`\x1b[${parameters}${final}`);
}

export function oscEvent(payload: string): InputEvent | undefined {
  const [, slot, value] = /^(1[01]);(rgba?:[\da-f/]{5,19})$/i.exec(payload) ?? [];
  return value ? { type: "color", slot: slot === "10" ? "foreground" : "background", value } : undefined;
}

/** `x` and `y` are from 1, as reported. */
export function mouseEvent(code: number, x: number, y: number, released: boolean): InputEvent | undefined {
  const buttonCode = code & ~(MouseBit.shift | MouseBit.alt | MouseBit.ctrl | MouseBit.motion);
  const button = (Object.keys(BUTTON_CODES) as MouseButton[]).find((name) => BUTTON_CODES[name] === buttonCode);
  const isWheel = (buttonCode & BUTTON_CODES.up) !== 0;
  if (!button || (isWheel && released)) return undefined;
  const motion = button === "none" ? "move" : "drag";
  const click = released || button === "none" ? "release" : "press";
  return {
    type: "mouse",
    action: isWheel ? "wheel" : code & MouseBit.motion ? motion : click,
    button,
    x: Math.max(x - 1, 0),
    y: Math.max(y - 1, 0),
    shift: (code & MouseBit.shift) !== 0,
    alt: (code & MouseBit.alt) !== 0,
    ctrl: (code & MouseBit.ctrl) !== 0,
  };
}

function codePointKey([code = 0, shifted, latin]: number[], modifiers: number): KeyEvent | undefined {
  if (isKittyFunctionKey(code)) {
    const key = KEYPAD[code - KEYPAD_START];
    return key ? keyEvent(key, modifiers) : undefined;
  }
  if (Math.max(code, shifted ?? 0, latin ?? 0) > 0x10ffff) return undefined;
  if (code <= 0x20) return characterKey(String.fromCodePoint(code === 8 ? 0x7f : code), modifiers);
  const [upper, base] = [shifted, latin].map((other) => (other ? String.fromCodePoint(other) : undefined));
  const key = { ...keyEvent(String.fromCodePoint(code), modifiers, upper), base };
  // On a Cyrillic layout, say, Ctrl-C is the key where a Latin layout has C.
  return modifiers & Modifier.ctrl ? latinKey(key) : key;
}

/** Caps Lock, Num Lock and the like are left out. */
function modifiersOf(parameter: number): number {
  return Math.max(parameter - 1, 0) & (Modifier.shift | Modifier.alt | Modifier.ctrl | Modifier.super);
}

function unknown(sequence: string): KeyEvent {
  return unknownKey(Buffer.from(sequence, "latin1"));
}
