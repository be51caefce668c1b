import { appendFileSync, renameSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { entryAt, readText } from "../files.ts";
import { formatBytes, printable } from "../text.ts";

/** A full log becomes NAME.old, so a program's output takes at most about twice this. */
const FULL_BYTES = 4_000_000;
/** Of what arrives between two flushes, the disk gets the last megabyte, and a pane a few screens. */
const FLUSH_MS = 50;
const BATCH_BYTES = 1_000_000;
const ECHO_BYTES = 32_000;

/** An unattended program's output on disk. A flood costs bounded memory, disk and time, and its end is always kept. */
export class Log {
  readonly #path: string;
  readonly #echo: ((bytes: Buffer) => void) | undefined;
  #batch: Buffer[] = [];
  #batchBytes = 0;
  #droppedBytes = 0;
  #isMidLine = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, echo?: (bytes: Buffer) => void) {
    this.#path = path;
    this.#echo = echo;
  }

  write(bytes: Buffer): void {
    this.#batch.push(bytes);
    this.#batchBytes += bytes.length;
    this.#isMidLine = bytes.at(-1) !== 0x0a;
    while (this.#batchBytes > BATCH_BYTES && this.#batch.length > 1) {
      const length = this.#batch.shift()?.length ?? 0;
      this.#batchBytes -= length;
      this.#droppedBytes += length;
    }
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  /** A line of rimz's own. */
  note(text: string): void {
    this.write(Buffer.from(`${this.#isMidLine ? "\n" : ""}rimz: ${printable(text)}\n`));
    this.flush();
  }

  lines(text: string): void {
    for (const line of text.split("\n")) this.note(line);
  }

  flush(): void {
    clearTimeout(this.#timer);
    const gap = this.#droppedBytes > 0 ? `\nrimz: ${formatBytes(this.#droppedBytes)} left out\n` : "";
    const bytes = Buffer.concat([Buffer.from(gap), ...this.#batch]);
    [this.#timer, this.#batch, this.#batchBytes, this.#droppedBytes] = [undefined, [], 0, 0];
    if (bytes.length === 0) return;
    this.#echo?.(bytes.subarray(-ECHO_BYTES));
    try {
      if ((entryAt(this.#path)?.size ?? 0) + bytes.length > FULL_BYTES) renameSync(this.#path, `${this.#path}.old`);
      appendFileSync(this.#path, bytes, { mode: 0o600 });
    } catch {
      // A log that cannot be written is no reason to end a program in the middle of its work.
    }
  }
}

/** The last lines of some output, without colours or what a progress bar drew over. */
export function lastLines(output: string, count: number): string[] {
  const lines = stripVTControlCharacters(output.slice(-ECHO_BYTES)).split("\n");
  return lines
    .map((line) => line.trimEnd().replace(/.*\r/s, "").slice(0, 500))
    .filter(Boolean)
    .slice(-count);
}

/** How TAP, Jest, Vitest, Go, Cargo and pytest start the line of a test that has failed. */
const FAILED_TEST = /^[ \t]*(?:not ok\b|(?:--- )?FAIL(?:ED)?\b|[✖✗×] |---- .* stdout ----)/m;

/** The end of a check's log. Some runners end on a count alone, and then the first failure takes most of the lines. */
export function gistOfLog(path: string, count: number): string[] {
  const output = stripVTControlCharacters(readText(path) ?? "");
  const end = lastLines(output, count);
  const start = output.search(FAILED_TEST);
  if (start < 0 || FAILED_TEST.test(end.join("\n"))) return end;
  const kept = Math.floor(count / 3);
  const failure = lastLines(output.slice(start, start + ECHO_BYTES), Infinity).slice(0, count - kept - 1);
  return [...failure, "…", ...end.slice(-kept)];
}
