import { closeSync, fsyncSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { entryAt, namesIn } from "../../base/files.ts";
import { commitOf } from "../../git/queries.ts";
import { git, gitBytes, runGit } from "../../git/run.ts";
import type { Context } from "../context.ts";
import { inTree, type Tree } from "../trees.ts";
import { anchorRef, PARTS, type RestoreRecord, type Saved } from "./records.ts";

/** Packs the commits, the reflog and the index's blobs, less what the anchor holds. A pack of our own is safe from `git gc`. */
export async function saveObjects(
  { repo }: Context,
  { id, folder, record }: Saved,
  tree: Tree,
  { withIndex }: { withIndex: boolean },
): Promise<void> {
  const options = inTree({ adminDir: tree.adminDir, path: folder });
  const anchor = await findAnchor({ repo }, record);
  if (anchor) await git(repo.root, ["update-ref", anchorRef(id), anchor]);

  const tips = [
    record.head ?? [],
    record.marker.base_ref,
    record.own_branch?.tip ?? [],
    idsMentionedIn(tree.adminDir),
  ].flat();
  const revisions = [...new Set(tips), ...(anchor ? [`^${anchor}`, `^${anchor}^{tree}`] : [])];
  const walk = [
    "rev-list",
    "--objects",
    "--no-object-names",
    "--ignore-missing",
    "--missing=allow-promisor",
    "--single-worktree",
    ...(withIndex ? ["--indexed-objects"] : []),
    "--stdin",
  ];
  const objects = await gitBytes(folder, walk, { ...options, input: `${revisions.join("\n")}\n` });
  if (objects.length === 0) return;

  const archive = join(folder, PARTS.objects);
  const file = openSync(archive, "wx", 0o600);
  try {
    await git(folder, ["pack-objects", "--quiet", "--stdout"], { ...options, input: objects, output: file });
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

export async function importObjects({ repo }: Context, { folder }: Saved): Promise<void> {
  if (!entryAt(join(folder, PARTS.objects))) return;
  const file = openSync(join(folder, PARTS.objects), "r");
  await git(repo.root, ["index-pack", "--stdin"], { input: file }).finally(() => closeSync(file));
}

/** The newest commit that the tree shares with its base or the main checkout, as they are now. */
async function findAnchor(
  { repo }: Pick<Context, "repo">,
  { head, marker }: RestoreRecord,
): Promise<string | undefined> {
  const bases = await Promise.all([marker.base_full_ref ?? "HEAD", "HEAD"].map((revision) => commitOf(repo, revision)));
  const { status, stdout } = await runGit(repo.root, [
    "merge-base",
    head ?? marker.base_ref,
    ...bases.flatMap((base) => base ?? []),
  ]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The object ids in the tree's reflog, its private refs and the state of any operation, an autostash included. */
function idsMentionedIn(adminDir: string): string[] {
  const stateFiles = namesIn(adminDir).flatMap((name) => {
    const path = join(adminDir, name);
    if (/^[A-Z_]+$/.test(name) && name !== "FETCH_HEAD") return [path];
    if (!["logs", "refs", "rebase-merge", "rebase-apply", "sequencer"].includes(name)) return [];
    return readdirSync(path, { recursive: true, encoding: "utf8" }).map((inner) => join(path, inner));
  });
  return stateFiles
    .filter((path) => entryAt(path)?.isFile())
    .flatMap((path) => readFileSync(path, "latin1").match(/\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g) ?? []);
}
