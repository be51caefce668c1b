import { keyEvent } from "../../base/keys.ts";
import { encodeKey } from "./encode-key.ts";
import {
  BUTTON_CODES,
  type InputEvent,
  MouseBit,
  type MouseEvent,
  type PaneModes,
  PASTE_END,
  PASTE_START,
} from "./events.ts";

const REPORTED_ACTIONS: Record<PaneModes["mouse"], MouseEvent["action"][]> = {
  none: [],
  press: ["press"],
  click: ["press", "release", "wheel"],
  drag: ["press", "release", "wheel", "drag"],
  motion: ["press", "release", "wheel", "drag", "move"],
};
const ARROWS_PER_NOTCH = 3;
/** The legacy report has one byte for each coordinate. */
const LEGACY_LIMIT = 222;

/** What a pane's program should read for an event; empty if it did not ask. A mouse position is relative to the pane. */
export function encodeInput(event: InputEvent, modes: PaneModes): string | Uint8Array {
  switch (event.type) {
    case "key":
      return event.raw ?? encodeKey(event, modes);
    case "mouse":
      return encodeMouse(event, modes);
    case "focus":
      return !modes.focusEvents ? "" : event.focused ? "\x1b[I" : "\x1b[O";
    case "paste":
      if (event.phase === "data") return event.bytes;
      return !modes.bracketedPaste ? "" : event.phase === "start" ? PASTE_START : PASTE_END;
    case "color":
      return "";
  }
}

export function encodePaste(text: string, modes: PaneModes): string {
  return modes.bracketedPaste ? PASTE_START + withoutPasteEnd(text) + PASTE_END : text;
}

/** An end marker inside the text loses its Escape, so that the rest cannot pass for typing. */
export function withoutPasteEnd(text: string): string {
  return text.replace(/\x1b+(?=\[201~)/g, "");
}

function encodeMouse(event: MouseEvent, modes: PaneModes): string | Uint8Array {
  const { action, button } = event;
  // A pager on the alternate screen has no scrollback, so the wheel moves it instead.
  if (
    modes.mouse === "none" &&
    modes.alternateScreen &&
    modes.alternateScroll &&
    (button === "up" || button === "down")
  )
    return encodeKey(keyEvent(button), modes).repeat(ARROWS_PER_NOTCH);
  if (!REPORTED_ACTIONS[modes.mouse].includes(action)) return "";

  const [x, y] = [Math.max(event.x, 0), Math.max(event.y, 0)];
  let bits = action === "drag" || action === "move" ? MouseBit.motion : 0;
  for (const name of ["shift", "alt", "ctrl"] as const)
    if (event[name] && modes.mouse !== "press") bits |= MouseBit[name];
  if (modes.mouseEncoding === "sgr")
    return `\x1b[<${BUTTON_CODES[button] | bits};${x + 1};${y + 1}${action === "release" ? "m" : "M"}`;
  const code = BUTTON_CODES[action === "release" ? "none" : button] | bits;
  return Uint8Array.of(0x1b, 0x5b, 0x4d, code + 32, Math.min(x, LEGACY_LIMIT) + 33, Math.min(y, LEGACY_LIMIT) + 33);
}
