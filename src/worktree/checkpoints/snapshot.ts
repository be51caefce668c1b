// A tree as it stands, written as git objects into a scratch folder. It works on copies of the index, so it takes no
// lock of git's and leaves nothing that git shows.
import { accessSync, constants, cpSync, mkdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { entryAt, scratchFolder } from "../../base/files.ts";
import { readConfig } from "../../git/config.ts";
import {
  entryInside,
  fromBytes,
  onDisk,
  rawEntryAt,
  type RawPath,
  toBytes,
  toRaw,
  toText,
} from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import { NOTHING_HIDDEN } from "../gate/status.ts";
import { readSeeds } from "../seed/apply.ts";
import { requireIntact, type Tree } from "../tree/trees.ts";
import { filterablePaths } from "../undo/filtered.ts";
import { checkpointGit } from "./objects.ts";
import type { State } from "./records.ts";

export interface Snapshot extends Disposable {
  state: State;
  /** Reads the snapshot and the tree's checkpoints. */
  git: Git;
  /** The folder that holds its new objects. */
  loose: string;
}

const LARGEST_FILE = 50 * 2 ** 20;
const USUAL_MODES = [0o644, 0o664];
/** A file can vanish between the look at it and the reading. */
const ATTEMPTS = 3;

const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=dirty",
];

/** `verbatim` names more files to keep byte for byte, beyond those that are edited, untracked or filtered. */
export async function takeSnapshot(repo: Repository, tree: Tree, verbatim: RawPath[] = []): Promise<Snapshot> {
  requireIntact(tree);
  for (let attempt = 1; ; attempt++) {
    const scratch = scratchFolder();
    try {
      const loose = join(scratch.path, "objects");
      mkdirSync(loose);
      const git = checkpointGit(repo, tree, loose);
      const state = await readState(tree, git, scratch.path, verbatim);
      return { state, git, loose, [Symbol.dispose]: scratch[Symbol.dispose] };
    } catch (error) {
      scratch[Symbol.dispose]();
      if (attempt === ATTEMPTS || !hasCode(error, "GIT_FAILED")) throw error;
    }
  }
}

async function readState(tree: Tree, git: Git, scratch: string, alsoVerbatim: RawPath[]): Promise<State> {
  function withIndex(name: string, source?: string): Git {
    // Git tells from the time of an index which of its entries it must not trust.
    if (source && entryAt(source)) cpSync(source, join(scratch, name), { preserveTimestamps: true });
    return git.with({ env: { GIT_INDEX_FILE: join(scratch, name) }, config: NOTHING_HIDDEN });
  }
  const working = withIndex("files", join(tree.adminDir, "index"));
  const [status, flagged, filtered] = await Promise.all([
    readChanges(tree, working),
    flaggedPaths(tree, working),
    filteredPaths(working),
  ]);
  const { head, branch, unmerged } = status;
  const untracked = status.untracked.filter(notSeeded(tree));
  const changed = [...new Set([...status.edited, ...flagged, ...untracked])];
  const found = lookAt(tree, [...changed, ...filtered, ...alsoVerbatim]);
  const conflicted = unmerged.map((line) => line.slice(line.indexOf("\t") + 1));

  const staged = status.isStaged || status.mayIntend ? withIndex("index", join(scratch, "files")) : undefined;
  const removed = changed.filter((path) => !found.kept.has(path) && !found.leftOut.has(path));
  const [index, files, verbatim] = await Promise.all([
    staged && status.isStaged ? writeTree(staged, conflicted, []) : head,
    writeTree(
      working,
      // Git would not read a flagged file again.
      [...removed, ...conflicted, ...flagged.filter((path) => found.kept.has(path))],
      changed.filter((path) => found.kept.has(path)),
    ),
    writeVerbatim(withIndex("verbatim"), found.files),
  ]);
  const intended = staged && status.mayIntend ? await intendedIn(staged, index) : [];
  const modes = [...found.files].flatMap(([path, { mode }]): State["modes"] =>
    USUAL_MODES.includes(mode & 0o777) ? [] : [[path, mode & 0o777]],
  );
  return { head, branch, index, unmerged, intended, files, verbatim, modes, left_out: [...found.leftOut].sort() };
}

async function readChanges(tree: Tree, git: Git) {
  const lines = fromBytes(await git.bytes(STATUS));
  const header = (name: string) => lines.find((line) => line.startsWith(`# branch.${name} `))?.split(" ")[2] ?? "";
  const branch = toText(header("head"));
  // A branch with no commit, as after `git checkout --orphan`, is saved as if it stood at the base.
  const isUnborn = header("oid") === "(initial)";
  const changes = {
    head: isUnborn ? tree.marker.base_ref : header("oid"),
    branch: branch === "(detached)" ? null : branch === tree.marker.branch || branch,
    isStaged: isUnborn,
    edited: [] as RawPath[],
    untracked: [] as RawPath[],
    mayIntend: false,
    unmerged: [] as string[],
  };
  for (const line of lines) {
    const fields = line.split(" ");
    const [kind, code = "", submodule] = fields;
    if (kind === "?") changes.untracked.push(line.slice(2));
    if (kind !== "1" && kind !== "u") continue;
    const path = fields.slice(kind === "1" ? 8 : 10).join(" ");
    changes.isStaged ||= code[0] !== ".";
    // Of a submodule, only the commit that the index names is kept.
    if (code[1] !== "." && !(submodule !== "N..." && code[1] === "M")) changes.edited.push(path);
    changes.mayIntend ||= code[1] === "A" || code[1] === "D" || code[1] === "T";
    for (const stage of kind === "u" ? [1, 2, 3] : [])
      if (fields[2 + stage] !== "000000")
        changes.unmerged.push(`${fields[2 + stage]} ${fields[6 + stage]} ${stage}\t${path}`);
  }
  return changes;
}

/** `git status` does not mark one whose file has gone, but a tree that is written from the index lacks them all. */
async function intendedIn(git: Git, written: string): Promise<State["intended"]> {
  const args = ["diff-index", "--cached", "--ita-visible-in-index", "--diff-filter=A", "-z", written, "--"];
  const fields = fromBytes(await git.bytes(args));
  return fields.flatMap((path, at): State["intended"] => (at % 2 ? [[path, fields[at - 1]!.split(" ")[1]!]] : []));
}

/** The files whose edits git was told to overlook: assume-unchanged, or skip-worktree and yet there. */
async function flaggedPaths(tree: Tree, git: Git): Promise<RawPath[]> {
  return fromBytes(await git.bytes(["ls-files", "-v", "-z"])).flatMap((entry) => {
    const isFlagged = entry[0] === "h" || (/^s/i.test(entry) && rawEntryAt(tree.path, entry.slice(2)));
    return isFlagged && !rawEntryAt(tree.path, entry.slice(2))?.isDirectory() ? entry.slice(2) : [];
  });
}

/** Looking up every file's attributes is slow, and most repositories have no filter, or only that of LFS. */
async function filteredPaths(git: Git): Promise<RawPath[]> {
  const settings = await readConfig(git, "^filter\\.");
  return settings.every(([key]) => key.startsWith("filter.lfs.")) ? [] : filterablePaths(git);
}

/** A seed is treated as ignored, whatever the ignore rules have become. */
function notSeeded(tree: Tree): (path: RawPath) => boolean {
  const { copies, links } = readSeeds(tree);
  const seeds = new Set([...copies, ...links].map(toRaw));
  return (path) => !seeds.has(path);
}

/** `kept` has the `files` and the links. Git lists an inner repository with a trailing slash. */
function lookAt({ path: root }: Tree, paths: RawPath[]) {
  const found = { files: new Map<RawPath, Stats>(), kept: new Set<RawPath>(), leftOut: new Set<RawPath>() };
  for (const path of paths) {
    const entry = entryInside(root, path);
    if (path.endsWith("/")) found.leftOut.add(path.slice(0, -1));
    else if (entry?.isSymbolicLink()) found.kept.add(path);
    else if (!entry?.isFile()) continue;
    else if (entry.size > LARGEST_FILE || !isReadable(onDisk(root, path))) found.leftOut.add(path);
    else {
      found.files.set(path, entry);
      found.kept.add(path);
    }
  }
  return found;
}

function isReadable(file: Buffer): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function writeTree(git: Git, removed: RawPath[], added: RawPath[]): Promise<string> {
  const update = (paths: RawPath[], ...how: string[]) =>
    paths.length > 0 && git.text(["update-index", ...how, "-z", "--stdin"], { input: toBytes(paths) });
  await update(removed, "--force-remove");
  await update(added, "--add", "--replace");
  return git.text(["write-tree", "--missing-ok"]);
}

async function writeVerbatim(git: Git, files: Map<RawPath, Stats>): Promise<string> {
  if (files.size > 0) {
    const paths = [...files.keys()];
    const input = paths.map((path) => `${quoted(path)}\n`).join("");
    const ids = (await git.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split("\n");
    const entries = paths.map((path, at) => `100644 ${ids[at]}\t${path}`);
    await git.text(["update-index", "--add", "-z", "--index-info"], { input: toBytes(entries) });
  }
  return git.text(["write-tree"]);
}

/** `hash-object` has no -z. */
function quoted(path: RawPath): string {
  return `"${path.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
