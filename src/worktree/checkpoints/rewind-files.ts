// The files' half of a rewind. All that will be written is first made ready in a scratch folder, and a file goes only
// if its bytes, read again just before, are those that the saved checkpoint holds.
import { createHash } from "node:crypto";
import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { openFile } from "../../base/files.ts";
import {
  ancestorsOf,
  deleteEmptyParents,
  entryInside,
  fromBytes,
  onDisk,
  rawEntryAt,
  type RawPath,
  toBytes,
} from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import { ignoreRules } from "../tree/excludes.ts";
import type { Tree } from "../tree/trees.ts";
import { deleteSaved } from "../undo/delete-saved.ts";
import { changedPaths } from "./compare.ts";
import type { State } from "./records.ts";

export interface FileRewind {
  /** The files that have been written since they were saved. */
  unsaved: RawPath[];
  /** Those that a sparse checkout keeps off the disk, and that change in the index alone. */
  sparse: RawPath[];
  /** Returns the paths that it could not bring back, for what stands there. */
  apply(): RawPath[];
}

type Entries = Map<RawPath, { mode: string; id: string }>;

const [LINK, SUBMODULE, EXECUTABLE] = ["120000", "160000", "100755"];

export async function prepareFiles(
  tree: Tree,
  git: Git,
  scratch: string,
  saved: State,
  target: State,
): Promise<FileRewind> {
  const root = tree.path;
  const [changed, had, hadVerbatim, wanted, wantedVerbatim, tagged] = await Promise.all([
    changedPaths(git, saved, target),
    entriesOf(git, saved.files),
    entriesOf(git, saved.verbatim),
    entriesOf(git, target.files),
    entriesOf(git, target.verbatim),
    git.bytes(["ls-files", "-t", "-z"]).then((entries) => new Set(fromBytes(entries))),
  ]);
  const leftOut = new Set([...saved.left_out, ...target.left_out]);
  const isLeftOut = (path: RawPath) => [path, ...ancestorsOf(path)].some((part) => leftOut.has(part));
  const isFileIn = (entries: Entries, path: RawPath) => (entries.get(path)?.mode ?? SUBMODULE) !== SUBMODULE;
  const restored = changed.filter((path) => isFileIn(wanted, path) && !isLeftOut(path));
  // A file that is not kept verbatim was as its index had it.
  const isSparse = (path: RawPath) =>
    tagged.has(`S ${path}`) && !rawEntryAt(root, path) && !wantedVerbatim.has(path) && wanted.get(path)?.mode !== LINK;
  const written = restored.filter((path) => !isSparse(path));

  const ready = join(scratch, "files");
  mkdirSync(ready);
  const rules = [...wanted.keys()].filter((path) => /(^|\/)\.gitignore$/.test(path) && isFileIn(wanted, path));
  const needed = [...new Set([...written, ...rules])];
  await checkOut(
    git,
    scratch,
    ready,
    target.files,
    needed.filter((path) => !wantedVerbatim.has(path)),
  );
  await writeBlobs(
    git,
    scratch,
    ready,
    needed.flatMap((path) =>
      wantedVerbatim.has(path) ? { path, ...wantedVerbatim.get(path)!, mode: wanted.get(path)!.mode } : [],
    ),
  );

  // A file that was ignored then is missing from the checkpoint, whether it was there or not.
  const surplus = changed.filter((path) => isFileIn(had, path) && !isFileIn(wanted, path) && !isLeftOut(path));
  const ignored = await ignoredIn(tree, scratch, ready, rules, surplus);
  const doomed = [...surplus.filter((path) => !ignored.has(path)), ...written.filter((path) => isFileIn(had, path))];

  const isDoomed = new Set(doomed);
  function isSaved(path: RawPath, entry: Stats): boolean {
    if (!isDoomed.has(path)) return false;
    const file = onDisk(root, path);
    if (entry.isSymbolicLink())
      return had.get(path)?.mode === LINK && holds(had.get(path)?.id, readlinkSync(file, "buffer"));
    return entry.isFile() && holds(hadVerbatim.get(path)?.id, readFileSync(file));
  }
  const clear = (path: RawPath) => !entryInside(root, path) || deleteSaved({ root, isSaved, regenerable: [] }, path);
  const modes = new Map(target.modes);

  function put(path: RawPath): boolean {
    const isBlocked = ancestorsOf(path).some((folder) => rawEntryAt(root, folder)?.isDirectory() === false);
    if (isBlocked || !clear(path)) return false;
    const [from, to] = [onDisk(ready, path), onDisk(root, path)];
    mkdirSync(onDisk(root, dirname(path)), { recursive: true });
    if (modes.has(path)) chmodSync(from, modes.get(path)!);
    if (rawEntryAt(ready, path)?.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
    else copyFileSync(from, to, constants.COPYFILE_EXCL);
    return true;
  }

  return {
    unsaved: doomed.filter((path) => {
      const entry = entryInside(root, path);
      return entry && !isSaved(path, entry);
    }),
    sparse: restored.filter(isSparse),
    apply() {
      const gone = doomed.filter((path) => !isFileIn(wanted, path) && entryInside(root, path));
      const stayed = gone.filter((path) => !clear(path));
      for (const path of gone) deleteEmptyParents(root, path);
      return [...stayed, ...written.filter((path) => !put(path))];
    },
  };
}

async function entriesOf(git: Git, treeId: string): Promise<Entries> {
  const lines = fromBytes(await git.bytes(["ls-tree", "-r", "-z", "--full-tree", treeId]));
  return new Map(
    lines.map((line) => {
      const [mode = "", , id = ""] = line.split(/[ \t]/, 3);
      return [line.slice(line.indexOf("\t") + 1), { mode, id }];
    }),
  );
}

function holds(id: string | undefined, bytes: Buffer): boolean {
  const hash = createHash(id?.length === 64 ? "sha256" : "sha1");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

async function checkOut(git: Git, scratch: string, folder: string, treeId: string, paths: RawPath[]): Promise<void> {
  const own = git.with({ env: { GIT_INDEX_FILE: join(scratch, "index") }, config: { "core.sparseCheckout": "false" } });
  await own.text(["read-tree", "--no-recurse-submodules", treeId]);
  await own.text(["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], { input: toBytes(paths) });
}

/** No checkout can be told to convert nothing. Together the blobs may not fit in memory. */
async function writeBlobs(
  git: Git,
  scratch: string,
  folder: string,
  blobs: { path: RawPath; id: string; mode: string }[],
) {
  const input = blobs.map(({ id }) => `${id}\n`).join("");
  const sizes = (await git.text(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n");
  using all = openFile(join(scratch, "blobs"), "wx+");
  await git.text(["cat-file", "--batch=-"], { input, output: all.fd });
  let position = 0;
  for (const [at, { path, mode }] of blobs.entries()) {
    const bytes = Buffer.alloc(Number(sizes[at]));
    position += "-\n".length;
    position += readSync(all.fd, bytes, 0, bytes.length, position) + "\n".length;
    mkdirSync(onDisk(folder, dirname(path)), { recursive: true });
    writeFileSync(onDisk(folder, path), bytes, { mode: mode === EXECUTABLE ? 0o777 : 0o666, flag: "wx" });
  }
}

/** Those of `paths` that git would ignore if the `rules` in the folder `ready` were the tree's only .gitignore files. */
async function ignoredIn(tree: Tree, scratch: string, ready: string, rules: RawPath[], paths: RawPath[]) {
  const folder = join(scratch, "rules");
  mkdirSync(folder);
  for (const path of rules.filter((path) => rawEntryAt(ready, path)?.isFile())) {
    mkdirSync(onDisk(folder, dirname(path)), { recursive: true });
    copyFileSync(onDisk(ready, path), onDisk(folder, path));
  }
  const matches = await ignoreRules(tree.git.inner({ path: folder, adminDir: tree.adminDir }), paths);
  return new Set(paths.filter((_, at) => matches[at]));
}
