// The folder from which a command finds its repository, tree and room: that of --root, else the caller's own.
// The process does not change to it, so that a path in any other argument stays relative to the caller.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { RimzError } from "./errors.ts";
import { entryAt } from "./files.ts";
import { expandHome } from "./paths.ts";

let root: string | undefined;

/** For the command line alone, before the command runs. */
export function setRoot(written: string): void {
  root = realFolder(written);
}

export function givenRoot(): string | undefined {
  return root;
}

/** Not `process.cwd()`, which throws in a folder that has been deleted. */
export function workingFolder(): string {
  return root ?? ".";
}

export function realFolder(written = workingFolder()): string {
  const path = resolve(expandHome(written));
  if (entryAt(`${path}/`)?.isDirectory()) return realpathSync(path);
  throw new RimzError("NOT_A_REPO", `${path} is not a folder`, "give --root the path of a repository");
}
