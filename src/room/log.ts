// The server's log: what it did, never what a pane printed, was typed or was started with.
import { appendFileSync, renameSync } from "node:fs";
import { messageOf } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { printable } from "../base/text.ts";

const ROTATE_AT_BYTES = 256 * 1024;

let path = "";

export function openLog(logPath: string): void {
  path = logPath;
}

export function log(line: string): void {
  try {
    if ((entryAt(path)?.size ?? 0) > ROTATE_AT_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, `${new Date().toISOString()} ${printable(line).slice(0, 2000)}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not stop the room.
  }
}

export function logError(error: unknown): void {
  log(oneLine(error));
}

export function oneLine(error: unknown): string {
  return ((error instanceof Error && error.stack) || messageOf(error)).replace(/\s*\n\s*/g, " | ");
}
