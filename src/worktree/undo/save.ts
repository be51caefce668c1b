// Saves what `restore` needs. Nothing goes into the object store or a branch, where a push or a clone could find it.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { gitBytes, runGit } from "../../git/run.ts";
import { type Context, statePath } from "../context.ts";
import type { Assessment } from "../gate/assess.ts";
import type { BranchFate } from "../gate/branch.ts";
import { ancestorsOf, type Inventory, survey } from "../gate/inventory.ts";
import { fromBytes, rawEntriesIn, rawEntryAt, type RawPath, toBytes, toRaw, toText } from "../gate/raw-paths.ts";
import { operation } from "../gate/reasons.ts";
import { uncommittedPaths } from "../gate/status.ts";
import { HOLDERS_FOLDER } from "../holders.ts";
import { LEASE_FILE } from "../leases.ts";
import { MARKER_FILE } from "../marker.ts";
import { readSeeds, sameAsSource } from "../seed/apply.ts";
import { gitDirOf, inTree, type Tree } from "../trees.ts";
import { pack } from "./archive.ts";
import { saveObjects } from "./objects.ts";
import { PARTS, type RestoreRecord, type Saved, writeRecord } from "./records.ts";

/** What belongs to the registration or the moment, and not to the work. */
const NOT_SAVED = new Set([
  "gitdir",
  "commondir",
  "locked",
  "index.lock",
  "HEAD.lock",
  "fsmonitor--daemon.ipc",
  MARKER_FILE,
  LEASE_FILE,
  HOLDERS_FOLDER,
  "rimz-confined",
]);

/** Opens a record in rimz/removing/, so that the next command knows what was under way if this one is killed. */
export function beginRecord(
  { repo }: Context,
  { tree, row }: Assessment<Tree>,
  kind: RestoreRecord["kind"],
  ownBranch: BranchFate | null,
): Saved {
  const removedAt = new Date().toISOString();
  const id = `${removedAt.replace(/\D/g, "")}-${tree.name}`;
  const record: RestoreRecord = {
    name: tree.name,
    kind,
    removed_at: removedAt,
    complete: false,
    path: tree.path,
    admin_dir: tree.adminDir,
    marker: tree.marker,
    head: row.head,
    branch: row.branch,
    own_branch: ownBranch,
    branch_config: {},
    uncommitted: false,
    saved: [],
    unchanged_seeds: [],
    submodules: {},
  };
  const saved = { id, folder: statePath(repo, "removing", id), record };
  try {
    writeRecord(saved);
  } catch (error) {
    rmSync(saved.folder, { recursive: true, force: true });
    throw error;
  }
  return saved;
}

/** Fills the record from `tree`. With no inventory, because git could not take one, every file is saved. */
export async function saveTree(
  context: Context,
  begun: Saved,
  tree: Tree,
  inventory: Inventory | undefined,
): Promise<Saved> {
  context.reporter.step(`saving ${tree.name}`);
  const { folder } = begun;
  const files = inventory ? chooseFiles(tree, inventory) : everyFile(tree);
  const filtered = inventory ? await filteredFiles(tree) : [];
  const withIndex = inventory !== undefined || (await hasReadableIndex(tree));
  await pack(join(folder, PARTS.files), tree.path, files.paths);
  await pack(join(folder, PARTS.filtered), tree.path, filtered);
  await pack(join(folder, PARTS.folders), tree.path, [...new Set(files.paths.flatMap(ancestorsOf))], { shallow: true });
  await pack(
    join(folder, PARTS.admin),
    tree.adminDir,
    namesIn(tree.adminDir)
      .filter((name) => !NOT_SAVED.has(name) && (withIndex || name !== "index"))
      .map(toRaw),
  );
  writeFileSync(
    join(folder, PARTS.changed),
    toBytes(inventory ? [...inventory.edited, ...inventory.deleted, ...filtered] : []),
    {
      mode: 0o600,
      flush: true,
    },
  );
  await saveObjects(context, begun, tree, { withIndex });

  const record = {
    ...begun.record,
    complete: true,
    branch_config: await readBranchConfig(context, begun.record.own_branch),
    uncommitted: !inventory || uncommittedPaths(inventory).length > 0 || operation(tree).length > 0,
    saved: files.named.map(toText),
    unchanged_seeds: files.unchangedSeeds.map(toText),
    submodules: findSubmodules(tree, inventory?.repositories.map(toText) ?? []),
  };
  writeRecord({ ...begun, record });
  return { ...begun, record };
}

/** Moves a record to where `restore` finds it. */
export function fileRecord({ repo }: Context, saved: Saved): Saved {
  const folder = statePath(repo, "removed", saved.id);
  mkdirSync(statePath(repo, "removed"), { recursive: true, mode: 0o700 });
  renameSync(saved.folder, folder);
  return { ...saved, folder };
}

function chooseFiles(tree: Tree, { edited, untracked, precious, repositories, submodules }: Inventory) {
  const seeds = readSeeds(tree);
  const copies = new Set(seeds.copies.map(toRaw));
  const unchanged = new Set(precious.filter((path) => copies.has(path) && sameAsSource(seeds, tree, toText(path))));
  const all = new Set([
    ...edited,
    ...untracked.map((path) => path.replace(/\/$/, "")),
    ...precious.filter((path) => !unchanged.has(path) && !rawEntryAt(tree.path, path)?.isSocket()),
    ...repositories,
  ]);
  const paths = [...all].filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)));
  // Links and submodules are saved so that they come back, but they are nothing that a receipt need mention.
  const routine = new Set([...seeds.links.map(toRaw), ...submodules.filter((path) => !edited.includes(path))]);
  return { paths, named: paths.filter((path) => !routine.has(path)), unchangedSeeds: [...unchanged] };
}

/** A clean filter can hide part of a file from git, such as a notebook's output. LFS stores it all. */
async function filteredFiles(tree: Tree): Promise<RawPath[]> {
  if (!entryAt(tree.path)) return [];
  const unfiltered = ["!filter", "-filter", "filter=lfs"].map((attribute) => `:(exclude,attr:${attribute})`);
  const listing = await gitBytes(tree.path, ["ls-files", "-z", "--", ...unfiltered], inTree(tree));
  return fromBytes(listing).filter((path) => rawEntryAt(tree.path, path)?.isFile());
}

async function hasReadableIndex({ adminDir }: Tree): Promise<boolean> {
  return (await runGit(adminDir, ["ls-files", "--unmerged"], inTree({ adminDir, path: adminDir }))).status === 0;
}

function everyFile({ path }: Tree) {
  const paths: RawPath[] = entryAt(path)
    ? rawEntriesIn(path, "")
        .map(({ name }) => name)
        .filter((name) => name !== ".git")
    : [];
  return { paths, named: paths, unchangedSeeds: [] };
}

async function readBranchConfig({ repo }: Context, branch: BranchFate | null): Promise<Record<string, string>> {
  const prefix = `branch.${branch?.name}.`;
  const { stdout } = await runGit(repo.root, ["config", "--local", "-z", "--get-regexp", "^branch\\."]);
  const settings = stdout
    .toString()
    .split("\0")
    .filter((entry) => branch && entry.startsWith(prefix));
  return Object.fromEntries(
    settings.map((entry) => entry.slice(prefix.length).split(/\n(.*)/s, 2)).filter(([key]) => !key?.includes(".")),
  );
}

function findSubmodules(tree: Tree, folders: string[]): Record<string, string> {
  const pairs = folders.flatMap((folder) => {
    const gitDir = gitDirOf(join(tree.path, folder));
    if (!gitDir || !isInside(tree.adminDir, gitDir)) return [];
    const inner = survey(join(tree.path, folder)).repositories.map((path) => join(folder, toText(path)));
    return [[folder, relative(tree.adminDir, gitDir)], ...Object.entries(findSubmodules(tree, inner))];
  });
  return Object.fromEntries(pairs);
}
