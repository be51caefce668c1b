// The one place that renders results and errors.
import { Chalk } from "chalk";
import type { RimzError } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { withRoot } from "./advice.ts";

export const FORMATS = ["text", "json", "toon"] as const;
export type Format = (typeof FORMATS)[number];

const SCHEMA_VERSION = 1;

// chalk does not look at NO_COLOR; `hasColors` does.
const paletteFor = (stream: NodeJS.WriteStream) =>
  new Chalk({ level: stream.isTTY && !process.env.NO_COLOR && stream.hasColors() ? 1 : 0 });

export const paint = paletteFor(process.stdout);
export const paintStderr = paletteFor(process.stderr);

export async function printResult({ data, text, pagedAs }: Result, format: Format): Promise<void> {
  const output = format !== "text" && data ? await encode(data, format) : text;
  if (!output) return;
  if (format === "text" && pagedAs && (await (await import("./pager.ts")).page(`${output}\n`, pagedAs))) return;
  process.stdout.write(`${output}\n`);
}

export async function printError(error: RimzError, format: Format, warnings: string[]): Promise<void> {
  const { code, message } = error;
  const hint = withRoot(error.hint);
  const output =
    format === "text"
      ? `${paintStderr.red.bold("error:")} ${printableLines(message)}\n${paintStderr.cyan("hint:")} ${printableLines(hint)}`
      : await encode({ error: { code, message, hint }, ...(warnings.length > 0 && { warnings }) }, format);
  process.stderr.write(`${output}\n`);
}

export function printableLines(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => printable(line.replaceAll("\t", "  ")))
    .join("\n");
}

/** The lines of a receipt that are rimz's own words. Any other may quote the user's. */
const ADVICE_LABEL = /^ *(next|undo|fix|note|until|use)$/;

/** A heading with `label : value` lines under it. Lines without a value are left out. */
export function receipt(heading: string, lines: [label: string, value: string | false | null | undefined][]): string {
  const shown = lines.filter((line): line is [string, string] => Boolean(line[1]));
  const width = Math.max(6, ...shown.map(([label]) => label.length));
  return [
    paint.bold(printable(heading)),
    ...shown.map(
      ([label, value]) =>
        `  ${paint.dim(`${label.padEnd(width)} :`)} ${printable(ADVICE_LABEL.test(label) ? withRoot(value) : value)}`,
    ),
  ].join("\n");
}

/** The last line of a result that is no `receipt`. */
export function nextLine(step: string): string {
  return `${paint.cyan("next:")} ${printable(withRoot(step))}`;
}

async function encode(data: object, format: "json" | "toon"): Promise<string> {
  const json = JSON.stringify({ schemaVersion: SCHEMA_VERSION, ...data });
  if (format === "json") return json;
  const toon = await import("@toon-format/toon");
  return toon.encode(JSON.parse(json));
}

/** `data` is printed under --json and --format, and `text` otherwise. A command that streams leaves both out. */
export interface Result {
  data?: object;
  text?: string;
  /** On a terminal, `text` goes through the pager that git has for this command of its own. */
  pagedAs?: "diff" | "config" | undefined;
  exitCode?: number;
  /** Once this is printed, the process ends without waiting for what it has given up on. */
  abandonsRest?: boolean;
}
