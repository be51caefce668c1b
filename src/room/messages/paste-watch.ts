// Follows one paste on an agent's screen, look by look. It reads and decides, and presses nothing.
import type { AgentInput } from "../input/agent-input.ts";
import { findEcho, hasTrace, isInInput, wordingOf } from "../input/echo.ts";
import { type Hold, HOLDS } from "../input/holds.ts";
import type { ScreenView } from "../input/screen-view.ts";
import type { Pane } from "../model/pane.ts";

export interface Paste {
  /** The screen just before it. */
  before: ScreenView;
  text: string;
  /** All that the input should hold, if `text` is only the latest part. */
  whole?: string;
  /** A single character, which can be found on any screen and so leaves no trace. */
  isProbe?: boolean;
  /** Whether the agent may be printing its answer to an earlier line. */
  followsLine?: boolean;
}

export type Sighting =
  | { state: "shown"; forMs: number }
  /** The screen has moved on and shows none of it. */
  | { state: "gone" }
  /** It never showed in the input, and an Enter of the user's has sent it. */
  | { state: "sent" }
  | { state: "missing"; hold: Hold | undefined };

/** How long an agent has to show a paste, or to act on Enter, before its pane counts as blocked. */
export const ECHO_PATIENCE_MS = 2000;
/** What a dialog says within this time is its answer to the paste, and no reason to paste again. */
const REACTION_MS = 500;
/** A screen that has changed must stay as it is for this long before it is believed. */
const REST_MS = 1000;
const SCROLLED_ROWS = 1000;

export class PasteWatch {
  readonly #pane: Pane;
  readonly #input: AgentInput;
  readonly #paste: Paste;
  readonly #strokes: number;
  readonly #enters: number;
  #firstLookAt: number | undefined;
  #shownSince: number | undefined;
  #wasShown = false;
  #wasAtCursor = false;
  /** The wording of the screen that swallowed it. */
  #stuckOn: string;
  #latest: { wording: string; since: number };

  constructor(pane: Pane, input: AgentInput, paste: Paste) {
    this.#pane = pane;
    this.#input = input;
    this.#paste = paste;
    this.#strokes = input.strokes;
    this.#enters = input.enters;
    this.#stuckOn = wordingOf(paste.before);
    this.#latest = { wording: this.#stuckOn, since: 0 };
  }

  /** Whether an Enter at this moment would send it, alone or with what the user has added. */
  get isInInput(): boolean {
    const { before, text } = this.#paste;
    const now = this.#input.look();
    return isInInput(now, text) || findEcho(before, now, text) === "cursor";
  }

  look(showsQuestion: boolean): Sighting {
    const [now, time] = [this.#input.look(), performance.now()];
    const age = time - (this.#firstLookAt ??= time);
    const wording = wordingOf(now);
    if (wording !== this.#latest.wording) this.#latest = { wording, since: time };
    if (showsQuestion || (age < REACTION_MS && !this.#hasUserTyped)) this.#stuckOn = wording;

    if (!showsQuestion && this.#isShown(now)) {
      this.#wasShown = true;
      return { state: "shown", forMs: time - (this.#shownSince ??= time) };
    }
    this.#shownSince = undefined;
    if (showsQuestion) return { state: "missing", hold: HOLDS.covered };
    return age < ECHO_PATIENCE_MS ? { state: "missing", hold: undefined } : this.#explainAbsence(now);
  }

  #isShown(now: ScreenView): boolean {
    const { before, text, whole = text } = this.#paste;
    const echo = findEcho(before, now, now.input && before.input !== undefined ? whole : text);
    this.#wasAtCursor ||= echo === "cursor";
    if (echo === "cursor") return true;
    // Away from the cursor, text is proof only while nothing but the paste can have put it there.
    return !this.#hasUserTyped && ((echo === "last" && !this.#wasAtCursor) || this.#isUnderOutput(now));
  }

  /** A terminal that gathers a line for its program keeps that line while the program prints over it. */
  #isUnderOutput(now: ScreenView): boolean {
    const { isProbe, followsLine } = this.#paste;
    const isWorking = this.#pane.agent?.status === "working";
    if (now.takesPastes || (isProbe && !followsLine && !isWorking)) return false;
    return (isWorking || now.beforeCursor === "" || now.input === "") && this.#hasTrace(now);
  }

  #explainAbsence(now: ScreenView): Sighting {
    const { before, text, isProbe } = this.#paste;
    const wasCovered = before.takesPastes && before.input === undefined;
    const isInputBack = before.input === undefined && now.input === "";
    const hasChanged = this.#wasShown || isInputBack || this.#latest.wording !== this.#stuckOn;
    // A dialog may have hidden an earlier copy of the text, which is no trace once the input is seen to be empty.
    const isLeft = !isProbe && !(wasCovered && isInputBack) && this.#hasTrace(now);
    // An input that is out of sight may hold the paste still.
    const isCovered = before.takesPastes && before.input !== undefined && now.input === undefined;

    if (performance.now() - this.#latest.since >= REST_MS && !this.#input.isBeingTypedIn) {
      if (isCovered) this.#stuckOn = this.#latest.wording;
      else if (hasChanged && !isLeft) return { state: "gone" };
      if (isLeft && this.#input.enters !== this.#enters && !this.#wasShown && !wasCovered) return { state: "sent" };
    }
    if (this.#hasUserTyped && isInInput(now, text)) return { state: "missing", hold: HOLDS.draft };
    if ((hasChanged || isCovered) && this.#pane.agent?.status === "working")
      return { state: "missing", hold: undefined };
    if (isLeft) return { state: "missing", hold: HOLDS.unsent };
    return { state: "missing", hold: isCovered && this.#wasShown ? HOLDS.covered : HOLDS.unseen };
  }

  /** A line that the terminal gathers is still there when its echo has scrolled off. */
  #hasTrace(now: ScreenView): boolean {
    const { before, text } = this.#paste;
    const length = now.takesPastes ? 0 : Math.max(0, Math.min(now.top - before.top, SCROLLED_ROWS));
    const scrolled = Array.from({ length }, (_, row) => this.#pane.emulator.line(before.top + row).text);
    // Clearing the screen scrolls a copy of it off.
    const lines = scrolled.filter((line) => !before.lines.includes(line));
    return hasTrace(before, now, text) || hasTrace({ ...before, lines: [] }, { ...now, lines }, text);
  }

  get #hasUserTyped(): boolean {
    return this.#input.strokes !== this.#strokes;
  }
}
