// The boxes that take the keyboard for a moment. Each gives nothing if the user backs out.

import { messageOf } from "../../../base/errors.ts";
import { drawBox } from "../../../room/view/widgets/box.ts";
import { isCancel } from "../../../room/view/widgets/line-editing.ts";
import type { Span } from "../../../room/view/widgets/spans.ts";
import { THEME } from "../../../room/view/widgets/theme.ts";
import type { Frame } from "../../../terminal/frame.ts";
import { latinKey } from "../../../terminal/input/latin-key.ts";
import { truncate } from "../../../terminal/width.ts";
import { Field } from "../../screen/field.ts";
import type { Viewer } from "./viewer.ts";

/** Undefined when the terminal has gone or rimz is told to stop, which the viewer then hears too. */
async function nextInput(viewer: Viewer, draw: (frame: Frame) => void) {
  const { screen } = viewer;
  for (;;) {
    if (!screen.isBehind) viewer.draw(draw);
    const event = await screen.next();
    if (event.type === "quit") return screen.post(event);
    if (event.type === "key" || event.type === "paste") return event;
  }
}

/** At the foot of the screen. What was typed is saved if the terminal goes, and stays in the box if saving fails. */
export async function askForComment(
  viewer: Viewer,
  title: string,
  text: string,
  save: (text: string) => Promise<unknown>,
): Promise<void> {
  const field = new Field(title, { text, hasLines: true });
  let [isLeaving, complaint] = [false, ""];
  const draw = (frame: Frame) => {
    const { rows, cursor } = field.wrapped(frame.cols - 4);
    const height = Math.max(1, Math.min(Math.max(rows.length, 2), (frame.rows >> 1) - 2));
    const [top, skipped] = [frame.rows - height - 2, Math.max(0, cursor.y + 1 - height)];
    frame.fill({ x: 0, y: top, width: frame.cols, height: height + 2 });
    frame.fill({ x: 0, y: top, width: frame.cols, height: 1 }, "─", THEME.accent);
    frame.text(2, top, truncate(` ${title} `, frame.cols - 4), THEME.focus);
    rows.slice(skipped, skipped + height).forEach((row, index) => frame.text(2, top + 1 + index, row));
    const notice = isLeaving ? "Escape again throws this away." : complaint;
    const hint = notice || "Enter save   Ctrl-J new line   Escape cancel";
    frame.text(2, frame.rows - 1, hint, notice ? THEME.notice : THEME.faint);
    frame.cursor = { x: 2 + cursor.x, y: top + 1 + cursor.y - skipped };
  };
  const { page } = viewer;
  page.top = Math.max(page.top, page.cursor - Math.max(0, (page.height >> 1) - 2));
  async function finish(): Promise<boolean> {
    try {
      if (field.text.trim() !== "") await save(field.text.trim());
      return true;
    } catch (error) {
      complaint = `Not saved: ${messageOf(error)}`;
      return false;
    }
  }

  for (let input; (input = await nextInput(viewer, draw));) {
    const wasLeaving: boolean = isLeaving;
    isLeaving = input.type === "key" && isCancel(input);
    if (input.type === "paste") field.insert(input.text);
    else if (isLeaving && (wasLeaving || field.text === text)) return;
    else if (input.name === "enter") {
      if (await finish()) return;
    } else if (input.key === "enter" || input.name === "ctrl+j") field.insert("\n");
    else if (input.name === "up" || input.name === "down") field.moveByLine(input.name === "up" ? -1 : 1);
    else field.press(input);
  }
  await finish();
}

export async function askForQuery(viewer: Viewer, lead: string): Promise<string | undefined> {
  const field = new Field(lead);
  const draw = (frame: Frame) => {
    const { rows, cursor } = field.wrapped(frame.cols - 2);
    frame.text(0, frame.rows - 1, (lead + rows[cursor.y]).padEnd(frame.cols));
    frame.cursor = { x: cursor.x + 1, y: frame.rows - 1 };
  };
  for (let input; (input = await nextInput(viewer, draw));) {
    if (input.type === "paste") field.insert(input.text);
    else if (input.name === "enter") return field.text;
    else if (isCancel(input) || (input.name === "backspace" && field.text === "")) break;
    else field.press(input);
  }
  return undefined;
}

export async function confirm(viewer: Viewer, title: string, question: string): Promise<boolean> {
  const input = await nextInput(viewer, (frame) =>
    drawBox(frame, { title, lines: [[[`${question} [y/N] `]]], promptLine: 0 }),
  );
  return input?.type === "key" && latinKey(input).text.toLowerCase() === "y";
}

/** Returns the index of a line. */
export async function choose(viewer: Viewer, title: string, lines: string[], chosen = 0): Promise<number | undefined> {
  const draw = (frame: Frame) => {
    const space = Math.max(1, frame.rows - 6);
    const top = Math.max(0, chosen + 1 - space);
    const rows = lines.map((line, index): Span[] => [[` ${line} `, index === chosen ? THEME.chosen : THEME.plain]]);
    const hint: Span[] = [[" Enter choose   Escape cancel", THEME.faint]];
    drawBox(frame, { title, lines: [...rows.slice(top, top + space), [], hint] });
  };
  for (let input; (input = await nextInput(viewer, draw));) {
    if (input.type === "paste") continue;
    const { name } = latinKey(input);
    if (name === "enter") return chosen;
    if (isCancel(input) || name === "q") break;
    const step = { j: 1, down: 1, k: -1, up: -1, pagedown: 10, pageup: -10 }[name] ?? 0;
    chosen = Math.max(0, Math.min(chosen + step, lines.length - 1));
  }
  return undefined;
}

/** A table of keys, in two columns if they fit. */
export async function showKeys(viewer: Viewer, keys: [label: string, does: string][]): Promise<void> {
  const widthOf = (column: 0 | 1) => Math.max(...keys.map((key) => key[column].length)) + 2;
  const cells = keys.map(([label, does]): Span[] => [
    [label.padEnd(widthOf(0)), THEME.focus],
    [does.padEnd(widthOf(1))],
  ]);
  let top = 0;
  const draw = (frame: Frame) => {
    const count = frame.cols >= 2 * (widthOf(0) + widthOf(1)) + 2 ? Math.ceil(cells.length / 2) : cells.length;
    const lines = cells.slice(0, count).map((cell, row) => [...cell, ...(cells[row + count] ?? [])]);
    const space = Math.max(1, frame.rows - 3);
    top = Math.max(0, Math.min(top, count - space));
    drawBox(frame, { title: count > space ? "Keys: j and k scroll" : "Keys", lines: lines.slice(top) });
  };
  for (let input; (input = await nextInput(viewer, draw));) {
    const step = input.type === "key" && { j: 1, down: 1, k: -1, up: -1 }[input.name];
    if (!step) return;
    top += step;
  }
}
