// What two views of a screen say about the text that was pasted between them.
import { occurrences, type ScreenView, squeezed } from "./screen-view.ts";

/** `cursor` is the proof that most programs give. `last` is text with nothing new below it, and the cursor elsewhere. */
export type Echo = "cursor" | "last" | undefined;

const SAMPLE_LENGTH = 24;
/** As in `[Pasted text #1 +29 lines]`, squeezed. */
const PLACEHOLDER = /[[<(][^[<(]*(?:paste|\dlines|\dchar)[^[<(]*[\]>)]/i;
const PLACEHOLDERS = new RegExp(PLACEHOLDER, "gi");
const ENDS_IN_PLACEHOLDER = new RegExp(`${PLACEHOLDER.source}$`, "i");
/** In an input that was empty, any label will do: a picture's path becomes `[Image #1]`. */
const ONLY_LABELS = /^(?:\[[^\]]+\]|\W*pasted.{0,40})+$/i;
const WORDY = /[\p{L}\p{N}]/u;

export function findEcho(before: ScreenView, now: ScreenView, pasted: string): Echo {
  const text = squeezed(pasted);
  const input = squeezed(now.input ?? "");
  if (input !== "" && before.input !== undefined) {
    // An input that scrolls shows only the end. Anything else in it would be sent along.
    const isOwn = text.endsWith(input.replace(/^…/, "")) || (/.…$/.test(input) && text.startsWith(input.slice(0, -1)));
    return isOwn || ONLY_LABELS.test(input) ? "cursor" : undefined;
  }

  const endsInPaste = (lines: string[]) => {
    const shown = squeezed(lines.join(""));
    return shown !== "" && (shown.endsWith(text.slice(-SAMPLE_LENGTH)) || ENDS_IN_PLACEHOLDER.test(shown));
  };
  const hasMoved = now.beforeCursor !== before.beforeCursor && squeezed(now.beforeCursor) !== "";
  if (hasMoved && endsInPaste([...now.lines.slice(0, now.cursorRow), now.beforeCursor])) return "cursor";
  const draft = before.lowestPrompt;
  if (draft !== "" && !text.startsWith(draft) && now.lowestPrompt.startsWith(draft) && now.lowestPrompt !== draft)
    return undefined;
  const count = (line: string, { lines }: ScreenView) => lines.filter((other) => other === line).length;
  // A spinner below the text is nothing new, but a last line of punctuation is.
  const ends = [WORDY, /[^\s\u2500-\u259f+|-]/].map((content) =>
    now.lines.findLastIndex((line) => content.test(line) && count(line, now) > count(line, before)),
  );
  return ends.some((last) => endsInPaste(now.lines.slice(0, last + 1))) ? "last" : undefined;
}

/** Whether any of the paste shows, anywhere. */
export function hasTrace(before: ScreenView, now: ScreenView, pasted: string): boolean {
  const placeholders = ({ lines }: ScreenView) => squeezed(lines.join("")).match(PLACEHOLDERS)?.length ?? 0;
  return (
    samplesOf(pasted).some((sample) => occurrences(sample, now) > occurrences(sample, before)) ||
    placeholders(now) > placeholders(before)
  );
}

/** Whether the marked input holds the paste, even if more has been typed or completed there. */
export function isInInput({ input = "" }: ScreenView, pasted: string): boolean {
  const shown = squeezed(input);
  if (shown === "") return false;
  const text = squeezed(pasted);
  const samples = [...samplesOf(pasted), text.slice(0, Math.ceil(text.length / 2))];
  return text.endsWith(shown) || PLACEHOLDER.test(shown) || samples.some((sample) => shown.includes(sample));
}

/** A clock, a spinner, a moving selection and a new width all leave this as it was. */
export function wordingOf({ lines }: ScreenView): string {
  return lines.join("").replace(/\P{L}/gu, "");
}

function samplesOf(pasted: string): string[] {
  const text = squeezed(pasted);
  return [text.slice(0, SAMPLE_LENGTH), text.slice(-SAMPLE_LENGTH)];
}
