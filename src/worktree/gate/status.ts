// What differs between a checkout and its HEAD, whatever the user's git config would rather not show.
import { join } from "node:path";
import { scratchFolder } from "../../base/files.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { fromBytes, rawEntriesIn, rawEntryAt, type RawPath, toBytes } from "../../git/raw-paths.ts";
import { hiddenForOtherTrees } from "../tree/excludes.ts";

export interface InspectedCheckout {
  path: string;
  git: CheckoutGit;
  /** Nobody is in the checkout, so git may refresh its index. */
  idle?: boolean;
}

export interface Status {
  /** Paths whose index entry differs from HEAD. */
  staged: RawPath[];
  /** Tracked paths whose file differs from the index, and those whose file is gone. */
  edited: RawPath[];
  deleted: RawPath[];
  /** In these two, a whole folder has a trailing slash. */
  untracked: RawPath[];
  ignored: RawPath[];
  submodules: RawPath[];
  trackedFolders: Set<RawPath>;
}

export const NOTHING_HIDDEN = {
  "core.untrackedCache": "false",
  "core.trustctime": "true",
  "core.checkStat": "default",
  "core.ignoreStat": "false",
};

// Git does not look inside submodules here: the gate visits each one itself, with the same care.
const STATUS = [
  "status",
  "--porcelain=v1",
  "-z",
  "--no-renames",
  "--untracked-files=all",
  "--ignored=matching",
  "--ignore-submodules=dirty",
];

const unchanged = () => ({ staged: [], edited: [], deleted: [], untracked: [], ignored: [] });

export async function readStatus(checkout: InspectedCheckout): Promise<Status> {
  const [lines, index] = await Promise.all([
    checkout.git.bytes(STATUS, { env: { GIT_OPTIONAL_LOCKS: checkout.idle ? "1" : "0" }, config: NOTHING_HIDDEN }),
    readIndex(checkout),
  ]);
  const status: Status = { ...unchanged(), submodules: index.submodules, trackedFolders: index.folders };
  const noteEdit = (path: RawPath, gone: boolean) => (gone ? status.deleted : status.edited).push(path);

  for (const line of fromBytes(lines)) {
    const [code, path] = [line.slice(0, 2), line.slice(3)];
    if (code === "??") status.untracked.push(path);
    else if (code === "!!") status.ignored.push(path);
    else {
      if (code[0] !== " ") status.staged.push(path);
      // In a conflict the letters speak of the two sides, not of the file.
      const unmerged = /U|AA|DD/.test(code);
      if (code[1] !== " ") noteEdit(path, unmerged ? !rawEntryAt(checkout.path, path) : code[1] === "D");
    }
  }
  for (const path of await hiddenEdits(checkout, index.flagged)) noteEdit(path, !rawEntryAt(checkout.path, path));

  const hidden = new Set(await hiddenForOtherTrees(checkout.git, status.ignored));
  const holdsFiles = (path: RawPath) => !path.endsWith("/") || rawEntriesIn(checkout.path, path).length > 0;
  status.untracked.push(...[...hidden].filter(holdsFiles));
  status.ignored = status.ignored.filter((path) => !hidden.has(path) || !holdsFiles(path));
  return status;
}

/** For a tree whose folder is gone, only the index is left to differ. */
export async function readStagedOnly(checkout: InspectedCheckout): Promise<Status> {
  const changes = await checkout.git
    .withoutFiles()
    .bytes(["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]);
  return { ...unchanged(), staged: fromBytes(changes), submodules: [], trackedFolders: new Set() };
}

export async function uncommittedIn(checkout: InspectedCheckout): Promise<RawPath[]> {
  return uncommittedPaths(await readStatus(checkout));
}

export function uncommittedPaths({ staged, edited, deleted, untracked }: Status): RawPath[] {
  return [...new Set([...staged, ...edited, ...deleted, ...untracked])];
}

async function readIndex(checkout: InspectedCheckout) {
  const index = { flagged: [] as string[], submodules: [] as RawPath[], folders: new Set<RawPath>() };
  // Each entry reads "TAG MODE ID STAGE\tPATH". The tag is lower case for assume-unchanged, and S for skip-worktree.
  let lastFolder = "";
  for (const entry of fromBytes(await checkout.git.bytes(["ls-files", "-v", "--stage", "-z"]))) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    const tag = entry.charAt(0);
    if (entry.startsWith("160000", 2)) index.submodules.push(path);
    else if (tag === "h" || ((tag === "S" || tag === "s") && rawEntryAt(checkout.path, path)))
      index.flagged.push(entry.slice(2));

    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (folder === lastFolder) continue;
    lastFolder = folder;
    for (let end = folder.length; end > 0; end = folder.lastIndexOf("/", end - 1))
      index.folders.add(folder.slice(0, end));
  }
  return index;
}

/** Compares flagged entries through a scratch index that holds them without their flags. */
async function hiddenEdits(checkout: InspectedCheckout, entries: string[]): Promise<RawPath[]> {
  if (entries.length === 0) return [];
  using scratch = scratchFolder();
  const options = {
    env: { GIT_INDEX_FILE: join(scratch.path, "index") },
    config: { ...NOTHING_HIDDEN, "core.splitIndex": "false", "core.sparseCheckout": "false" },
  };
  await checkout.git.bytes(["update-index", "-z", "--index-info"], { ...options, input: toBytes(entries) });
  return fromBytes(await checkout.git.bytes(["ls-files", "--modified", "-z"], options));
}
