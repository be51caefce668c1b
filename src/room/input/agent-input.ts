// Whether an agent's input is free for a message, going by its screen and by what its user has typed.
import { EventEmitter } from "node:events";
import type { Emulator } from "../../terminal/emulator.ts";
import type { InputEvent } from "../../terminal/input/events.ts";
import { occurrences, type ScreenView, squeezed, viewScreen } from "./screen-view.ts";

/** `covered` is a cursor somewhere else than in the input; `filled` is text that nobody was seen to type. */
export type Obstacle = "typing" | "draft" | "filled" | "covered";

/** A half-typed line stays the user's for this long after their last character, whatever the screen shows. */
export const TYPING_PAUSE_MS = 3000;
/** Time for the agent to draw what another key did, such as an Esc that puts a cancelled prompt back. */
const KEY_PAUSE_MS = 1000;
/** Fewer characters may have answered a menu, and would be found anywhere on a screen. */
const TELLING_LENGTH = 4;
const SAMPLE_LENGTH = 12;
const KEPT_LENGTH = 4096;

const ENTER_KEYS = ["enter", "ctrl+m"];
const CLEARING_KEYS = ["ctrl+c", "ctrl+u"];
/** A prompt without a known mark, such as `You: `. */
const PROMPT_END = /[>❯›:$#%»]\s*$/;
/** In this mode Claude Code and Gemini CLI run their input in a shell. */
const SHELL_MARK = /^[\s│]*!\s/;
const WAY_OUT = /\besc(ape)?\b(?! (to )?interrupt)/i;
const OPEN_QUESTION = /\?\s*(?:[[(][^\])]*[\])]\s*)?:?\s*$/;
const DIALOG_ROWS = 6;

/** It emits `enter` just before an Enter of the user's reaches the agent. */
export class AgentInput extends EventEmitter<{ enter: [] }> {
  /** Counts the user's keys and pastes. */
  strokes = 0;
  enters = 0;
  readonly #emulator: Emulator;
  readonly #echoes: boolean;
  /** What has been typed since the last Enter, and the screen before it. */
  #unsent: { text: string; before: ScreenView } | undefined;
  #typingUntil = 0;
  #hasShownMark = false;

  constructor(emulator: Emulator, echoes: boolean) {
    super();
    this.#emulator = emulator;
    this.#echoes = echoes;
  }

  get isBeingTypedIn(): boolean {
    return performance.now() < this.#typingUntil;
  }

  /** What an Enter would send, as far as the screen or the keys tell. */
  get draft(): string {
    return (this.look().input ?? this.#unsent?.text ?? "").trim();
  }

  /** Reads the screen, and remembers whether this agent marks its input. */
  look(): ScreenView {
    const view = viewScreen(this.#emulator);
    this.#hasShownMark ||= view.input === "";
    return view;
  }

  note(event: InputEvent): void {
    if (event.type === "key") this.#noteKey(event.name, event.text);
    if (event.type === "paste") this.#noteKey("paste", Buffer.from(event.bytes.subarray(-KEPT_LENGTH)).toString());
  }

  /** For raw text, which may hold keys. */
  noteText(text: string): void {
    const keys: Record<string, string> = { "\x03": "ctrl+c", "\x15": "ctrl+u", "\x7f": "backspace", "\x1b": "escape" };
    for (const [part] of text.slice(-KEPT_LENGTH).matchAll(/\x1b[[O][\d;]*[@-~]|\p{Cc}|\P{Cc}+/gu)) {
      if (part === "\r" || part === "\n") this.#noteKey("enter", "");
      else this.#noteKey(keys[part] ?? "other", /\p{Cc}/u.test(part) ? "" : part);
    }
  }

  obstacle(): Obstacle | undefined {
    const view = this.look();
    if (this.#holdsDraft(view)) return "draft";
    if (this.isBeingTypedIn) return "typing";
    if (view.input && squeezed(view.input) !== "") return "filled";
    return this.#echoes && this.#isCovered(view) ? "covered" : undefined;
  }

  #noteKey(name: string, text: string): void {
    this.strokes++;
    if (ENTER_KEYS.includes(name)) {
      this.emit("enter");
      this.enters++;
      this.#unsent = undefined;
      this.#typingUntil = 0;
      return;
    }
    const unsent = (this.#unsent ??= { text: "", before: this.look() });
    if (CLEARING_KEYS.includes(name) || (name === "escape" && unsent.text === "!")) unsent.text = "";
    else if (name === "backspace") unsent.text = unsent.text.replace(/.$/su, "");
    else if (name === "ctrl+w") unsent.text = unsent.text.replace(/\S*\s*$/, "");
    else unsent.text = (unsent.text + text).slice(-KEPT_LENGTH);
    this.#typingUntil = performance.now() + (text ? TYPING_PAUSE_MS : KEY_PAUSE_MS);
  }

  #holdsDraft(view: ScreenView): boolean {
    if (SHELL_MARK.test(view.beforeCursor)) return true;
    if (!this.#unsent) return false;
    const { before } = this.#unsent;
    const typed = squeezed(this.#unsent.text);
    // opencode goes into its shell mode on `!`, and shows an empty input.
    if (typed === "!" || (!this.#echoes && typed !== "")) return true;
    if (view.input !== undefined && (squeezed(view.input) !== "" || view.hasTextAfterCursor)) return true;
    // A terminal that gathers a line keeps it even when output has pushed it off the screen.
    if (!view.takesPastes && view.input === undefined && typed.length >= TELLING_LENGTH) return true;
    const samples = typed.length < TELLING_LENGTH ? [] : [typed.slice(0, SAMPLE_LENGTH), typed.slice(-SAMPLE_LENGTH)];
    if (samples.some((sample) => occurrences(sample, view) > occurrences(sample, before))) return true;
    if (view.beforeCursor === "") return view.lowestPrompt !== "" && view.lowestPrompt !== before.lowestPrompt;
    if (view.input !== undefined || this.#isCovered(view)) return false;
    const line = squeezed(view.beforeCursor);
    return line !== "" && line !== squeezed(before.beforeCursor) && !PROMPT_END.test(line);
  }

  /** A dialog's search box or text field shows a paste just as the input does, so it must be told apart beforehand. */
  #isCovered({ input, beforeCursor, takesPastes, lines, cursorRow }: ScreenView): boolean {
    if (input !== undefined || beforeCursor === "") return false;
    const near = lines.slice(Math.max(0, cursorRow - DIALOG_ROWS), cursorRow + DIALOG_ROWS);
    return (
      (takesPastes && this.#hasShownMark) || OPEN_QUESTION.test(beforeCursor) || near.some((line) => WAY_OUT.test(line))
    );
  }
}
