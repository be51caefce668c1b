import { fsyncSync } from "node:fs";
import { join } from "node:path";
import { entryAt, openFile } from "../../base/files.ts";
import { revisionsHeldBy } from "../../git/operations.ts";
import { branchRef, commitOf } from "../../git/queries.ts";
import type { Git } from "../../git/run.ts";
import { mainHead } from "../../git/try-record.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { anchorRef, PARTS, type RestoreRecord, type Saved } from "./records.ts";

/** Packs the commits, the reflog and the index's blobs, less what the anchor holds. A pack of our own is safe from `git gc`. */
export async function saveObjects(
  { repo }: Context,
  { id, folder, record }: Saved,
  tree: Tree,
  { withIndex }: { withIndex: boolean },
): Promise<void> {
  const git = tree.git.withoutFiles();
  const anchor = record.landed_at ?? (await findAnchor({ repo }, record));
  if (anchor) await repo.git.text(["update-ref", anchorRef(id), anchor]);

  const [reflog, held] = await Promise.all([reflogOf(git, record), revisionsHeldBy({ git, adminDir: tree.adminDir })]);
  const tips = [record.head ?? [], record.marker.base_ref, record.own_branch?.tip ?? [], reflog ?? [], held].flat();
  const revisions = [...new Set(tips), ...(anchor ? [`^${anchor}`, `^${anchor}^{tree}`] : [])];
  const walk = [
    "rev-list",
    "--objects",
    "--no-object-names",
    "--ignore-missing",
    "--missing=allow-promisor",
    "--single-worktree",
    ...(withIndex ? ["--indexed-objects"] : []),
    // Git will not walk the reflog of a HEAD with no commit by itself, only along with all the others.
    ...(reflog ? [] : ["--reflog"]),
    "--stdin",
  ];
  const objects = await git.bytes(walk, { input: `${revisions.join("\n")}\n` });
  if (objects.length === 0) return;

  using file = openFile(join(folder, PARTS.objects), "wx");
  await git.text(["pack-objects", "--quiet", "--stdout"], { input: objects, output: file.fd });
  fsyncSync(file.fd);
}

export async function importObjects({ repo }: Context, { folder }: Saved): Promise<void> {
  if (!entryAt(join(folder, PARTS.objects))) return;
  using file = openFile(join(folder, PARTS.objects), "r");
  await repo.git.text(["index-pack", "--stdin"], { input: file.fd });
}

/** The newest commit that the tree shares with its base or the main checkout, as they are now. */
async function findAnchor(
  { repo }: Pick<Context, "repo">,
  { head, marker }: RestoreRecord,
): Promise<string | undefined> {
  const bases = await Promise.all(
    [marker.base_full_ref ?? mainHead(repo), mainHead(repo)].map((revision) => commitOf(repo, revision)),
  );
  const { status, stdout } = await repo.git.run([
    "merge-base",
    head ?? marker.base_ref,
    ...bases.flatMap((base) => base ?? []),
  ]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The commits that the tree and its branch have been at. */
async function reflogOf(git: Git, { own_branch: own }: RestoreRecord): Promise<string[] | undefined> {
  const refs = ["HEAD", ...(own ? [branchRef(own.name)] : [])];
  const { status, stdout } = await git.run(["rev-list", "--walk-reflogs", ...refs, "--"]);
  return status === 0 ? stdout.toString().split("\n").slice(0, -1) : undefined;
}
