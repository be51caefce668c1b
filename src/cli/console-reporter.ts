import { isatty } from "node:tty";
import type { Reporter } from "../base/reporter.ts";
import { printable } from "../base/text.ts";
import { withRoot } from "./advice.ts";
import { type Format, paintStderr, printableLines } from "./output.ts";

/** A step quicker than this shows no progress line, so that fast commands do not flicker. */
const PROGRESS_DELAY_MS = 300;
const FRAME_MS = 100;
/** Not ora or clack, which hide the cursor and so need signal handlers of their own. */
const SPINNER = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

/** Everything that a command says on stderr while it works: warnings, a progress line and questions. */
export class ConsoleReporter implements Reporter {
  /** Present only when a person is there to answer. */
  readonly confirm: Reporter["confirm"];
  /** The room covers the terminal before a warning can be read, so they are kept to be shown again there. */
  readonly warnings: string[] = [];
  readonly #format: Format;
  #held: string[] = [];
  #label = "";
  #progress: NodeJS.Timeout | undefined;
  #drawn = false;
  #startedAt = 0;
  #nextDrawAt = 0;

  constructor(format: Format) {
    this.#format = format;
    const attended = format === "text" && isatty(0) && process.stderr.isTTY;
    this.confirm = attended ? async (question) => /^y(es)?$/i.test(await this.#ask(`${question} [y/N] `)) : undefined;
  }

  /** Under --json warnings wait for the outcome, so that a failure leaves one object alone on stderr. */
  warn(message: string): void {
    // A command may read the same settings more than once.
    if (this.warnings.includes(message)) return;
    this.warnings.push(message);
    if (this.#format === "text") this.#sayWarning(message);
    else this.#held.push(message);
  }

  /** A line for the person watching that is not part of the result. */
  say(line: string): void {
    this.#erase();
    process.stderr.write(`${printableLines(line)}\n`);
  }

  /** Text that is ready for the screen, such as a plan before its question. */
  show(text: string): void {
    this.endProgress();
    process.stderr.write(`${text}\n\n`);
  }

  step(label: string): void {
    this.#label = label;
    // Work that blocks the timer keeps the line alive by naming its step again.
    if (this.#progress) return Date.now() < this.#nextDrawAt ? undefined : this.#draw();
    if (this.#format !== "text" || !process.stderr.isTTY || process.env.TERM === "dumb") return;
    this.#startedAt = Date.now();
    this.#progress = setInterval(() => this.#draw(), FRAME_MS).unref();
  }

  /** Ends the progress line. Call it before handing the terminal to another program. */
  endProgress(): void {
    clearInterval(this.#progress);
    this.#progress = undefined;
    this.#erase();
  }

  takeHeldWarnings(): string[] {
    return this.#held.splice(0);
  }

  releaseHeldWarnings(): void {
    for (const message of this.takeHeldWarnings()) this.#sayWarning(message);
  }

  #sayWarning(message: string): void {
    this.#erase();
    process.stderr.write(`${paintStderr.yellow("warning:")} ${printableLines(withRoot(message))}\n`);
  }

  async #ask(question: string): Promise<string> {
    this.endProgress();
    const { createInterface } = await import("node:readline");
    // The terminal's own line editing does the work, so there is no mode to restore after Ctrl-C.
    const lines = createInterface({ input: process.stdin, terminal: false });
    process.stderr.write(printableLines(question));
    const answer = await new Promise<string>((resolve) => lines.once("line", resolve).once("close", () => resolve("")));
    lines.close();
    return answer.trim();
  }

  #draw(): void {
    const elapsed = Date.now() - this.#startedAt;
    this.#nextDrawAt = Date.now() + FRAME_MS;
    if (elapsed < PROGRESS_DELAY_MS) return;
    const seconds = elapsed >= 2000 ? ` (${Math.floor(elapsed / 1000)}s)` : "";
    const line = `${SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length]} ${printable(this.#label)}${seconds}`;
    process.stderr.write(`\r${paintStderr.dim(line.slice(0, (process.stderr.columns || 80) - 1))}\x1b[K`);
    this.#drawn = true;
  }

  #erase(): void {
    if (this.#drawn) process.stderr.write("\r\x1b[K");
    this.#drawn = false;
  }
}
