// Copies the main checkout's uncommitted work into a new tree, as two patches: what is staged, and the rest. Unlike a
// stash, that changes nothing in the main checkout and puts no untracked file into the object store.
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt, openFile, scratchFolder } from "../../base/files.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { fromBytes, onDisk, rawEntryAt, toBytes, toText } from "../../git/raw-paths.ts";
import { seedSource } from "../seed/source.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

const PATCH = ["--patch", "--binary", "--ignore-submodules", "--ita-invisible-in-index"];

export async function carryWork({ repo, reporter }: Context, tree: Tree): Promise<void> {
  const source = await seedSource(repo);
  const main = CheckoutGit.at(source);
  if (!main) throw new RimzError("USAGE", "there is no main checkout to carry work from", "leave out --carry");
  if (await main.text(["ls-files", "--unmerged"]))
    throw new RimzError(
      "DIRTY",
      `${source} has conflicts, which cannot be carried`,
      "resolve them, or leave out --carry",
    );
  reporter.step(`carrying uncommitted work into ${tree.name}`);

  using scratch = scratchFolder();
  const index = join(scratch.path, "index");
  // Git tells from the index's own time which entries it cannot trust.
  cpSync(join(main.adminDir, "index"), index, { preserveTimestamps: true });
  const git = main.with({ env: { GIT_INDEX_FILE: index, GIT_LITERAL_PATHSPECS: "1" } });
  const untracked = fromBytes(await git.bytes(["ls-files", "--others", "--exclude-standard", "-z"]));
  const files = untracked.filter((path) => !path.endsWith("/"));
  for (const path of untracked.filter((path) => path.endsWith("/")))
    reporter.warn(`${toText(path)} is a checkout of its own, and is not carried`);

  const apply = async (diff: string[], ...flags: string[]) => {
    const patch = join(scratch.path, "patch");
    using file = openFile(patch, "w");
    await git.bytes(diff, { output: file.fd });
    if (entryAt(patch)?.size === 0) return;
    const { status, stderr } = await tree.git.run(["apply", "--whitespace=nowarn", ...flags, patch]);
    if (status === 0) return;
    throw new RimzError(
      "MERGE_CONFLICT",
      `the uncommitted work does not fit the commit that ${tree.name} starts from: ${stderr}`,
      "the main checkout still has all of it; pass --base head, or leave out --carry",
    );
  };
  await apply(["diff-index", "--cached", ...PATCH, "HEAD", "--"], "--index");
  const announce = ["add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (files.length > 0) await git.bytes(announce, { input: toBytes(files) });
  await apply(["diff-files", ...PATCH]);

  // A patch does not say that a file is private.
  for (const path of files) {
    const original = rawEntryAt(source, path);
    if (original?.isFile() && rawEntryAt(tree.path, path)?.isFile()) chmodSync(onDisk(tree.path, path), original.mode);
  }
}
