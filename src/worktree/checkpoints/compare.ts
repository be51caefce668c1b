// How two states of a tree differ.
import { isDeepStrictEqual } from "node:util";
import { pick } from "../../base/records.ts";
import { fromBytes, type RawPath } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import type { Checkpoint, State } from "./records.ts";

const DIFF_TREE = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];

async function pathsBetween(git: Git, from: string, to: string, ...filter: string[]): Promise<RawPath[]> {
  return from === to ? [] : fromBytes(await git.bytes([...DIFF_TREE, "--name-only", ...filter, from, to]));
}

/** A file that only one of them has verbatim is told apart by `files`, if at all. */
const hiddenChanges = (git: Git, from: State, to: State) =>
  pathsBetween(git, from.verbatim, to.verbatim, "--diff-filter=M");

export async function differs(git: Git, one: State, other: State): Promise<boolean> {
  const gist = (state: State) => pick(state, "head", "branch", "index", "unmerged", "intended", "files");
  return !isDeepStrictEqual(gist(one), gist(other)) || (await hiddenChanges(git, one, other)).length > 0;
}

/** The files that are not the same in both, in git's eyes or behind a filter. */
export async function changedPaths(git: Git, from: State, to: State): Promise<RawPath[]> {
  const lists = await Promise.all([pathsBetween(git, from.files, to.files), hiddenChanges(git, from, to)]);
  return [...new Set(lists.flat())];
}

export async function sizeOfChange(git: Git, from: string, to: string): Promise<Checkpoint["change"]> {
  const lines = await git.fields([...DIFF_TREE, "--numstat", from, to]);
  const total = (column: number) => lines.reduce((sum, line) => sum + (Number(line.split("\t")[column]) || 0), 0);
  return { files: lines.length, added: total(0), deleted: total(1) };
}
