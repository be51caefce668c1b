import { parse, TomlError } from "smol-toml";
import * as v from "valibot";
import { messageOf, RimzError, suggest } from "../base/errors.ts";
import { entryAt, readText } from "../base/files.ts";
import type { Reporter } from "../base/reporter.ts";
import { keyName, type KeyPath, type Table, type UnknownKey, unknownKeys } from "./shape.ts";

export interface Source {
  path: string;
  text: string;
  data: Table;
}

/** A TOML file checked against `schema`, or undefined if there is no such file. */
export async function readToml<S extends v.GenericSchema>(path: string, schema: S, reporter: Reporter) {
  const source = readSource(path);
  return source && checkSource(source, schema, reporter);
}

/** An unknown key warns, unless `matters` says why it cannot be ignored. */
export async function checkSource<S extends v.GenericSchema>(
  source: Source,
  schema: S,
  reporter: Reporter,
  matters?: (unknown: UnknownKey) => string | undefined,
): Promise<v.InferOutput<S>> {
  const place = async (key: KeyPath) => {
    const { lineOf } = await import("./edit.ts");
    return [source.path, lineOf(source.text, key)].filter(Boolean).join(":");
  };

  for (const unknown of unknownKeys(schema, source.data)) {
    const { table, key, known } = unknown;
    const where = table.length > 0 ? `in [${keyName(table)}]` : "at the top level";
    const problem = `${await place([...table, key])}: unknown key \`${key}\` ${where}`;
    const advice = matters?.(unknown);
    if (advice) throw new RimzError("INVALID_CONFIG", problem, suggest(key, known, advice));
    reporter.warn(`${problem}; ${suggest(key, known, "it is ignored")}`);
  }

  const result = v.safeParse(schema, source.data, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const key = (issue.path ?? []).map((step) => (typeof step.key === "number" ? step.key : String(step.key)));
  throw new RimzError(
    "INVALID_CONFIG",
    `${await place(key)}: ${keyName(key)}: ${problemOf(issue)}`,
    `correct \`${keyName(key)}\` in that file`,
  );
}

export function readSource(path: string): Source | undefined {
  let text: string | undefined;
  try {
    text = readText(path);
    if (text === undefined && entryAt(path)) throw new Error("it is a link that leads nowhere");
  } catch (error) {
    throw new RimzError("INVALID_CONFIG", `${path}: ${messageOf(error)}`, "make it a file that you can read");
  }
  return text === undefined ? undefined : parseSource(path, text);
}

export function parseSource(path: string, text: string): Source {
  try {
    return { path, text, data: parse(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [problem] = error.message.replace("Invalid TOML document: ", "").split("\n");
    throw new RimzError(
      "INVALID_CONFIG",
      `${path}:${error.line}:${error.column}: ${problem}`,
      "correct that line; the file must be TOML, saved as UTF-8",
    );
  }
}

export function problemOf(issue: v.BaseIssue<unknown>): string {
  if (issue.input === undefined) return "this key is required";
  const expectation =
    issue.message.startsWith("Invalid ") && issue.expected ? `expected ${issue.expected}` : issue.message;
  return `${expectation}, found ${JSON.stringify(issue.input)}`;
}
