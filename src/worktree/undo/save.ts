// Saves what `restore` needs. Nothing goes into the object store or a branch, where a push or a clone could find it.
import { rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { readConfig } from "../../git/config.ts";
import { ancestorsOf, rawEntriesIn, rawEntryAt, type RawPath, toBytes, toRaw, toText } from "../../git/raw-paths.ts";
import { MARKER_FILE } from "../../git/trust.ts";
import type { Assessment } from "../gate/assess.ts";
import type { BranchFate } from "../gate/branch.ts";
import type { Inventory } from "../gate/inventory.ts";
import { isWork } from "../gate/reasons.ts";
import { uncommittedPaths } from "../gate/status.ts";
import { readSeeds, sameAsSource } from "../seed/apply.ts";
import { copiedFiles } from "../seed/plan.ts";
import { type Context, statePath } from "../tree/context.ts";
import { HOLDERS_FOLDER } from "../tree/holders.ts";
import { LEASE_FILE } from "../tree/leases.ts";
import type { Tree } from "../tree/trees.ts";
import { pack } from "./archive.ts";
import { FileListing } from "./file-listing.ts";
import { filteredFiles } from "./filtered.ts";
import { saveHomes } from "./homes.ts";
import { saveObjects } from "./objects.ts";
import { PARTS, type RestoreRecord, type Saved, writeRecord } from "./records.ts";

/** What belongs to the registration or the moment, and not to the work. */
export const NOT_SAVED = new Set([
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
  "rimz-isolation.lock",
]);

export type Occasion = Pick<RestoreRecord, "kind" | "requested" | "own_branch">;

/** Opens a record in rimz/removing/, so that the next command knows what was under way if this one is killed. */
export function beginRecord({ repo }: Context, { tree, report }: Assessment<Tree>, occasion: Occasion): Saved {
  const removedAt = new Date().toISOString();
  const id = `${removedAt.replace(/\D/g, "")}-${tree.name}`;
  const record: RestoreRecord = {
    name: tree.name,
    ...occasion,
    removed_at: removedAt,
    complete: false,
    path: tree.path,
    admin_dir: tree.adminDir,
    marker: tree.marker,
    head: report.head,
    landed_at: report.proof?.method === "content" ? report.proof.commit : undefined,
    branch: report.branch,
    branch_config: {},
    uncommitted: report.keepReasons.includes("operation"),
    saved: [],
    unsaved: [],
    held_work: report.keeps.some(isWork),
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

/** Fills the record's folder from `tree`, and returns the record to write once that is verified. With no inventory, because git could not take one, every file is saved. */
export async function saveTree(
  context: Context,
  begun: Saved,
  tree: Tree,
  inventory: Inventory | undefined,
): Promise<Saved> {
  context.reporter.step(`saving ${tree.name}`);
  const { folder } = begun;
  for (const name of Object.values(PARTS)) if (name !== PARTS.record) rmSync(join(folder, name), { force: true });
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
  await saveHomes(context, begun, tree);

  const record = {
    ...begun.record,
    complete: true,
    branch_config: await readBranchConfig(context, begun.record.own_branch),
    uncommitted: begun.record.uncommitted || !inventory || uncommittedPaths(inventory).length > 0,
    saved: files.named.map(toText),
    unsaved: inventory?.regenerable.filter((path) => !files.paths.includes(path)).map(toText) ?? [],
    unchanged_seeds: files.unchangedSeeds.map(toText),
    seed_source: readSeeds(tree).source,
    submodules: findSubmodules(tree, inventory?.repositories.map(toText) ?? []),
  };
  return { ...begun, record };
}

function chooseFiles(tree: Tree, { edited, untracked, precious, repositories, submodules }: Inventory) {
  const seeds = readSeeds(tree);
  const copies = new Set(copiedFiles(seeds).map(toRaw));
  const unchanged = new Set(precious.filter((path) => copies.has(path) && sameAsSource(seeds, tree, toText(path))));
  const all = new Set([
    ...edited,
    ...untracked.map((path) => path.replace(/\/$/, "")),
    ...precious.filter((path) => !rawEntryAt(tree.path, path)?.isSocket()),
    ...repositories,
  ]);
  const paths = [...all].filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)));
  // Seeds, links and submodules are saved so that they come back, but they are nothing that a receipt need mention.
  const routine = new Set([
    ...unchanged,
    // An editor may have saved a file of its own in a link's place.
    ...seeds.links.map(toRaw).filter((path) => rawEntryAt(tree.path, path)?.isSymbolicLink()),
    ...submodules.filter((path) => !edited.includes(path)),
  ]);
  return { paths, named: paths.filter((path) => !routine.has(path)), unchangedSeeds: [...unchanged] };
}

async function hasReadableIndex({ git }: Tree): Promise<boolean> {
  return (await git.withoutFiles().run(["ls-files", "--unmerged"])).status === 0;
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
  const settings = branch ? await readConfig(repo.git, "^branch\\.", "--local") : [];
  const own = settings.filter(([key]) => key.startsWith(prefix) && !key.includes(".", prefix.length));
  return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
}

function findSubmodules(tree: Tree, folders: string[]): Record<string, string> {
  const pairs = folders.flatMap((folder) => {
    const gitDir = gitDirOf(join(tree.path, folder));
    if (!gitDir || !isInside(tree.adminDir, gitDir)) return [];
    const inner = new FileListing(join(tree.path, folder)).repositories.map((path) => join(folder, toText(path)));
    return [[folder, relative(tree.adminDir, gitDir)], ...Object.entries(findSubmodules(tree, inner))];
  });
  return Object.fromEntries(pairs);
}
