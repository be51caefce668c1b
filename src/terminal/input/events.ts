import type { KeyEvent } from "../../base/keys.ts";

export type { KeyEvent };
export type InputEvent = KeyEvent | MouseEvent | FocusEvent | PasteEvent | ColorEvent;

export type MouseButton =
  | "left"
  | "middle"
  | "right"
  | "none"
  | "up"
  | "down"
  | "scroll-left"
  | "scroll-right"
  | "back"
  | "forward";

/** The number of each button in a mouse report. */
export const BUTTON_CODES: Record<MouseButton, number> = {
  left: 0,
  middle: 1,
  right: 2,
  none: 3,
  up: 64,
  down: 65,
  "scroll-left": 66,
  "scroll-right": 67,
  back: 128,
  forward: 129,
};

/** The other bits of that number. */
export const MouseBit = { shift: 4, alt: 8, ctrl: 16, motion: 32 } as const;

export interface MouseEvent {
  type: "mouse";
  action: "press" | "release" | "drag" | "move" | "wheel";
  button: MouseButton;
  x: number;
  y: number;
  shift: boolean;
  alt: boolean;
  ctrl: boolean;
}

export interface FocusEvent {
  type: "focus";
  focused: boolean;
}

/** A paste is passed on as it arrives, so one of any size takes no memory. Only `data` has bytes. */
export interface PasteEvent {
  type: "paste";
  phase: "start" | "data" | "end";
  bytes: Uint8Array;
}

export const PASTE_START = "\x1b[200~";
export const PASTE_END = "\x1b[201~";

/** The outer terminal's answer about one of its default colours. */
export interface ColorEvent {
  type: "color";
  slot: "foreground" | "background";
  value: string;
}

/** The bits of `PaneModes.kittyFlags`. */
export const Kitty = { disambiguate: 1, alternateKeys: 4, allKeys: 8, text: 16 } as const;

/** How a pane's program has asked to be sent input. */
export interface PaneModes {
  applicationCursor: boolean;
  bracketedPaste: boolean;
  focusEvents: boolean;
  /** Each reports more than the last: presses, releases and the wheel, motion with a button down, all motion. */
  mouse: "none" | "press" | "click" | "drag" | "motion";
  mouseEncoding: "legacy" | "sgr";
  kittyFlags: number;
  modifyOtherKeys: number;
  alternateScreen: boolean;
  /** Whether the wheel sends arrow keys there, while the mouse is not asked for. */
  alternateScroll: boolean;
}
