// Puts a tree back to a checkpoint. The present state is saved and verified first, so whatever becomes of this process,
// another rewind reaches either side.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { scratchFolder } from "../../base/files.ts";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { shellLine, someOf } from "../../base/text.ts";
import { findOperation } from "../../git/operations.ts";
import { branchRef, commitOf, isAncestor, listCheckouts } from "../../git/queries.ts";
import { onDisk, type RawPath, toBytes, toText } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import { collectConfinedWork, inspectIsolation } from "../gate/isolation.ts";
import { withSameTree } from "../remove/tree-lock.ts";
import type { Context } from "../tree/context.ts";
import { updateMarker } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";
import { changedPaths, differs } from "./compare.ts";
import { checkpointGit, importObjects, verifyObjects } from "./objects.ts";
import { type Checkpoint, findCheckpoint, listCheckpoints, type State } from "./records.ts";
import { prepareFiles } from "./rewind-files.ts";
import { takeSnapshot } from "./snapshot.ts";
import { saveCheckpoint } from "./take.ts";

export interface Rewound {
  to: Checkpoint;
  /** The checkpoint that undoes it. */
  saved: Checkpoint;
  /** Null if HEAD is now detached. */
  branch: string | null;
  /** The paths that stay as they were, since something that no checkpoint holds stands there. */
  spared: string[];
}

/** With no `id`, it goes to the newest checkpoint that differs from now. `requireIdle` is asked once the tree is locked. */
export function rewindTree(context: Context, given: Tree, id: string | undefined, requireIdle?: () => Promise<void>) {
  return withSameTree(context, given, async (tree): Promise<Rewound> => {
    const { repo } = context;
    const named = id === undefined ? undefined : findCheckpoint(tree, id);
    await requireIdle?.();
    await collectConfinedWork(context, tree);
    await requireNoOperation(context, tree);

    using now = await takeSnapshot(repo, tree);
    const to = named ?? (await newestDiffering(tree, now.git, now.state));
    const replaced = await changedPaths(now.git, now.state, to);
    const { checkpoint: saved } = await saveCheckpoint(
      context,
      tree,
      { label: `before a rewind to ${to.id}` },
      replaced,
    );
    await Promise.all([verifyObjects(repo, tree, saved), verifyObjects(repo, tree, to)]);

    using scratch = scratchFolder();
    const files = await prepareFiles(tree, checkpointGit(repo, tree), scratch.path, saved, to);
    const branch = await chooseBranch(context, tree, saved, to);
    await importObjects(repo, tree, to);
    if (files.unsaved.length > 0) {
      const problem = `${someOf(files.unsaved.map(toText))} changed while ${tree.name} was being saved; nothing was rewound`;
      throw new RimzError("TREE_KEPT", problem, "stop what writes there, and try again");
    }

    return await holdingInterrupts(async () => {
      await tree.git.text(["read-tree", "--reset", "--no-recurse-submodules", to.index]);
      try {
        await moveHead(tree, saved, to, branch);
        updateMarker(tree, { base_ref: to.base });
        const spared = files.apply().map(toText);
        await finishIndex(tree, to, files.sparse);
        return { to, saved, branch: branch?.name ?? null, spared };
      } catch (error) {
        const { code, message } = toRimzError(error);
        const again = (where: Checkpoint) => `\`rimz worktree rewind ${tree.name} ${where.id}\``;
        const hint = `nothing is lost: fix that, then finish with ${again(to)} or go back with ${again(saved)}`;
        throw new RimzError(code, `${tree.name} is only partly rewound: ${message}`, hint);
      }
    });
  });
}

/** No checkpoint holds an operation's state, which can be the only way to an autostash. */
async function requireNoOperation({ repo }: Context, tree: Tree): Promise<void> {
  const confined = inspectIsolation(tree).keeps.find(({ reason }) => reason === "operation");
  if (confined) throw new RimzError("TREE_KEPT", `${tree.name} ${confined.detail}`, confined.fix);
  const operation = await findOperation(repo, tree.adminDir);
  if (!operation) return;
  const abort = `${shellLine(["git", "-C", tree.path])} ${operation.abort}`;
  const hint = `finish it, or run \`rimz worktree checkpoint ${tree.name}\` and give it up with \`${abort}\``;
  throw new RimzError("TREE_KEPT", `${tree.name} is in the middle of ${operation.name}`, hint);
}

async function newestDiffering(tree: Tree, git: Git, now: State): Promise<Checkpoint> {
  for (const checkpoint of listCheckpoints(tree)) if (await differs(git, checkpoint, now)) return checkpoint;
  throw new RimzError(
    "NOT_FOUND",
    `no checkpoint of ${tree.name} differs from what it holds now`,
    `\`rimz worktree history ${tree.name}\` lists them`,
  );
}

/** The branch to move and to stand on, with its present tip. None if that would take it from another checkout, or lose commits. */
async function chooseBranch({ repo, reporter }: Context, tree: Tree, now: State, to: State) {
  const name = to.branch === true ? tree.marker.branch : to.branch;
  if (name === null) return undefined;
  const [tip, checkouts] = await Promise.all([commitOf(repo, branchRef(name)), listCheckouts(repo)]);
  if (to.branch === now.branch) return { name, tip: tip && now.head };
  const mayMove = !tip || tip === to.head || (to.branch === true && (await isAncestor(repo, tip, now.head)));
  if (mayMove && !checkouts.some(({ branch, path }) => branch === name && path !== tree.path)) return { name, tip };
  reporter.warn(`the branch ${name} has moved on or is checked out elsewhere, so HEAD is left detached`);
  return undefined;
}

async function moveHead({ git }: Tree, now: State, to: Checkpoint, branch?: { name: string; tip: string | undefined }) {
  const why = ["-m", `rimz: rewind to checkpoint ${to.id}`];
  if (!branch)
    await git.text([
      "update-ref",
      "--no-deref",
      ...why,
      "HEAD",
      to.head,
      (await commitOf({ git }, "HEAD")) ? now.head : "",
    ]);
  else await git.text(["update-ref", ...why, branchRef(branch.name), to.head, branch.tip ?? ""]);
  if (branch && to.branch !== now.branch) await git.text(["symbolic-ref", ...why, "HEAD", branchRef(branch.name)]);
}

/** Adds what a tree object cannot hold, and notes the new files' times. */
async function finishIndex({ git }: Tree, { unmerged, intended }: State, sparse: RawPath[]): Promise<void> {
  if (unmerged.length > 0) await git.text(["update-index", "-z", "--index-info"], { input: toBytes(unmerged) });
  if (sparse.length > 0)
    await git.text(["update-index", "--skip-worktree", "-z", "--stdin"], { input: toBytes(sparse) });
  if (intended.length > 0) await intendToAdd(git, intended);
  await git.run(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
}

/** Git notes such a path only from a file, which may be gone or of another kind by now, so it is shown stand-ins. */
async function intendToAdd(git: Tree["git"], intended: State["intended"]): Promise<void> {
  using scratch = scratchFolder();
  for (const [path, mode] of intended) {
    mkdirSync(onDisk(scratch.path, dirname(path)), { recursive: true });
    if (mode === "120000") symlinkSync(".", onDisk(scratch.path, path));
    else writeFileSync(onDisk(scratch.path, path), "", { mode: mode === "100755" ? 0o700 : 0o600 });
  }
  const add = ["add", "--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
  const input = toBytes(intended.map(([path]) => `:(literal)${path}`));
  await git.inner({ path: scratch.path, adminDir: git.adminDir }).text(add, { input });
}
