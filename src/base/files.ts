import { accessSync, constants, lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { hasCode } from "./errors.ts";

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

/** A UTF-8 file without its byte-order mark, or undefined if there is none. */
export function readText(path: string): string | undefined {
  return unlessAbsent(() => new TextDecoder().decode(readFileSync(path)));
}

/** The names in a folder; none if there is no such folder. */
export function namesIn(folder: string): string[] {
  return unlessAbsent(() => readdirSync(folder)) ?? [];
}

/** What stands at `path` itself, never what a link there points to. */
export function entryAt(path: string): Stats | undefined {
  return unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** The executable that a shell would run for `name`. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ""): string | undefined {
  const folders = name.includes("/") ? ["."] : searchPath.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
