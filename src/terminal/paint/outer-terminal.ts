// What rimz says to the user's own terminal, apart from frames.
import { printable } from "../../base/text.ts";

export type ColorDepth = "truecolor" | "256" | "16" | "none";

export function colorDepthOf({ TERM = "", COLORTERM = "", NO_COLOR }: Record<string, string | undefined>): ColorDepth {
  if (NO_COLOR || /^(dumb|vt\d+)$|-(m|mono)$/.test(TERM)) return "none";
  // ssh passes TERM on but not COLORTERM.
  if (/^(truecolor|24bit)$/.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot/.test(TERM))
    return "truecolor";
  return TERM.includes("256color") ? "256" : "16";
}

export function enterSequence({ mouse }: { mouse: boolean }): string {
  return [
    "\x1b[22;0t", // Save the title.
    "\x1b[?1049h",
    "\x1b[?7l", // No autowrap: a glyph that is wider than expected must not scroll the screen.
    "\x1b[?2004h\x1b[?1004h", // Bracketed paste and focus events.
    mouse ? "\x1b[?1000h\x1b[?1002h\x1b[?1006h" : "",
    "\x1b[>4;2m\x1b[>5u", // modifyOtherKeys, and kitty's unambiguous keys with their shifted forms.
  ].join("");
}

/** The answers come as input, so a program that may leave at once must not ask: its shell would get them. */
export const ASK_COLORS = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\";

export const LEAVE_SEQUENCE = [
  "\x18\x1b[?2026l\x1b]8;;\x1b\\\x1b[0m", // The last frame may have been cut off anywhere.
  "\x1b[<u\x1b[>4m",
  "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l",
  "\x1b[?2004l\x1b[?1004l",
  "\x1b[?7h\x1b[0 q\x1b[?25h",
  "\x1b[?1049l",
  "\x1b[23;0t",
].join("");

/** Terminals keep one mouse mode, so turning motion off turns everything off: drags are asked for again. */
export function mouseMotionSequence(on: boolean): string {
  return on ? "\x1b[?1003h" : "\x1b[?1003l\x1b[?1000h\x1b[?1002h";
}

export const BELL = "\x07";

export function titleSequence(title: string): string {
  return `\x1b]2;${printable(title)}\x07`;
}

export function clipboardSequence(text: string, selection = "c"): string {
  return `\x1b]52;${selection};${Buffer.from(text).toString("base64")}\x07`;
}

export function notificationSequence(title: string, body: string): string {
  const text = printable([title, body].filter(Boolean).join(": "));
  // OSC 9 with a leading number is a command (ConEmu's, some of which run programs), not a notification.
  return `\x1b]9;${/^\s*\d/.test(text) ? "rimz: " : ""}${text}\x07`;
}

/** Over ssh, only TERM tells. */
export function isTmux({ TMUX, TERM = "" }: Record<string, string | undefined>): boolean {
  return Boolean(TMUX) || TERM.startsWith("tmux");
}

/** Both forms, since tmux's `set-clipboard` may let the plain one through, and `allow-passthrough` the wrapped one. */
export function throughTmux(sequence: string): string {
  return `${sequence}\x1bPtmux;${sequence.replaceAll("\x1b", "\x1b\x1b")}\x1b\\`;
}
