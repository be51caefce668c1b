// Puts the main checkout at a tree's commit, and back. Git is never forced, so it overwrites nothing that it lacks.
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { deleteFile } from "../base/files.ts";
import { holdingInterrupts } from "../base/interrupts.ts";
import { shellLine, someOf } from "../base/text.ts";
import { CheckoutGit } from "../git/checkout.ts";
import { filesInTheWay, gitFailure } from "../git/failure.ts";
import { findOperation } from "../git/operations.ts";
import { branchRef, commitOf, headRef, shortRef } from "../git/queries.ts";
import { fromBytes, onDisk, rawEntryAt, toBytes, toText } from "../git/raw-paths.ts";
import type { Repository } from "../git/repository.ts";
import { holdsForeignCode } from "../git/trust.ts";
import { currentTry, leftBranchIsGone, type Try, tryFormat, tryPath } from "../git/try-record.ts";
import { finishInterrupted, withMergeLock } from "./fast-forward/journal.ts";
import { collectConfinedWork } from "./gate/isolation.ts";
import { describeUncommitted } from "./gate/reasons.ts";
import { readStatus, uncommittedPaths } from "./gate/status.ts";
import type { Context, Reading } from "./tree/context.ts";
import { CommitId, isStrangers } from "./tree/marker.ts";
import type { Tree } from "./tree/trees.ts";

export interface Switched extends Try {
  /** The new branch that keeps the commits which were made on no branch. */
  keptOn: string | null;
}

export async function tryTree(context: Context, tree: Tree, { trustPr = false } = {}): Promise<Switched> {
  const { repo } = context;
  if (repo.bare)
    throw new RimzError("USAGE", "a bare repository has no main checkout", `run \`rimz worktree cd ${tree.name}\``);
  await collectConfinedWork(context, tree);
  const commit = await tree.git.withoutFiles().text(["rev-parse", "--verify", "HEAD"]);
  if (isStrangers(tree.marker) && !trustPr) await requireConsent(context, tree);

  return withMergeLock(context, async () => {
    await finishInterrupted(context);
    await requireClean(repo);
    const [earlier, stored] = [currentTry(repo), tryFormat.read(tryPath(repo))];
    const left = (await headRef(repo)) ?? earlier?.left ?? (await repo.git.text(["rev-parse", "--verify", "HEAD"]));
    const record = { name: tree.name, commit, left, foreign: holdsForeignCode(tree.adminDir), ended: false };
    const keptOn = await keepLooseCommits(context, earlier);
    await holdingInterrupts(async () => {
      // Written first, so that no moment shows the tree's commit as the user's own.
      store(repo, { ...record, foreign: record.foreign || Boolean(earlier?.foreign) });
      await switchTo(context, commit, { before: stored, after: record });
    });
    return { ...record, keptOn };
  });
}

/** Undefined if nothing is being tried. */
export function endTry(context: Context): Promise<Switched | undefined> {
  const { repo } = context;
  return withMergeLock(context, async () => {
    const record = tryFormat.read(tryPath(repo));
    if (!record) return undefined;
    if ((await headRef(repo)) === record.left) {
      store(repo, undefined);
      return { ...record, keptOn: null };
    }
    if (!(await commitOf(repo, record.left))) throw leftBranchIsGone(repo, record);
    await requireClean(repo);
    const keptOn = await keepLooseCommits(context, record);
    await holdingInterrupts(() => switchTo(context, shortRef(record.left), { before: record, after: undefined }));
    return { ...record, keptOn };
  });
}

/** A switch to a branch by hand ends a try, even if HEAD has been detached again since. */
export function noticeEndOfTry(context: Reading): Promise<void> {
  const { repo } = context;
  const notice = async () => {
    const record = currentTry(repo);
    if (record && ((await headRef(repo)) || (await hasVisitedBranch(repo, record))))
      store(repo, { ...record, ended: true });
  };
  return withMergeLock(context, notice, 0);
}

async function hasVisitedBranch(repo: Repository, { commit }: Try): Promise<boolean> {
  if ((await findOperation(repo, repo.commonDir))?.branch?.startsWith("refs/")) return true;
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--max-count=200", "--format=%gs", "HEAD", "--"];
  // Git writes where HEAD went as it was typed, but where it came from as a branch or else a full id.
  const moves = [...(await repo.git.text(args)).matchAll(/^checkout: moving from (\S+) to (.+)$/gm)];
  const own = moves.findIndex(([, , to]) => to === commit);
  return moves.slice(0, Math.max(0, own)).some(([, from]) => !v.is(CommitId, from));
}

async function requireConsent({ reporter }: Context, { name }: Tree): Promise<void> {
  const risk = `${name} is a stranger's pull request. In the main checkout its code lies beside your secrets, and your own git hooks may run it`;
  if (await reporter.confirm?.(`${risk}.\nTry it?`)) return;
  throw new RimzError("NEEDS_CONFIRMATION", risk, `read \`rimz worktree diff ${name}\` first, then pass --trust-pr`);
}

/** Untracked files may stay, since git refuses before it writes anything if one is in the way. */
async function requireClean(repo: Repository): Promise<void> {
  const git = shellLine(["git", "-C", repo.root]);
  const operation = await findOperation(repo, repo.commonDir);
  if (operation) {
    const hint = `finish it, or run \`${git} ${operation.abort}\``;
    throw new RimzError("DIRTY", `the main checkout is in the middle of ${operation.name}`, hint);
  }
  const status = await readStatus({ path: repo.root, git: mainGit(repo), idle: true });
  const paths = uncommittedPaths({ ...status, untracked: [] }).map(toText);
  if (paths.length === 0) return;
  const hint = `commit them, or stash them with \`${git} stash\``;
  throw new RimzError("DIRTY", `the main checkout ${describeUncommitted(paths)}`, hint);
}

/** Puts the commits that only a detached HEAD holds on a branch, and returns its name. */
async function keepLooseCommits({ repo }: Context, tried: Try | undefined): Promise<string | null> {
  const held = ["--branches", "--tags", "--remotes", ...(tried ? [tried.commit] : [])];
  const loose = await repo.git.text(["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", ...held, "--"]);
  if (!loose) return null;
  const branch = `${tried ? `tried-${tried.name}` : "detached"}-${loose.slice(0, 7)}`;
  await repo.git.text(["update-ref", branchRef(branch), loose, ""]);
  return branch;
}

/** Checks out a commit or a branch, and then stores the record that is true. */
async function switchTo(
  { repo, reporter }: Context,
  revision: string,
  { before, after }: Record<"before" | "after", Try | undefined>,
): Promise<void> {
  const wasForeign = holdsForeignCode(repo.commonDir);
  const [from, fromBranch] = await Promise.all([commitOf(repo, "HEAD"), headRef(repo)]);
  const args = [
    "checkout",
    "--quiet",
    "--no-overwrite-ignore",
    "--no-recurse-submodules",
    "--no-guess",
    revision,
    "--",
  ];
  const result = await mainGit(repo).withHooks().run(args);
  const hasMoved = (await commitOf(repo, "HEAD")) !== from || (await headRef(repo)) !== fromBranch;
  if (result.status !== 0 && !hasMoved) {
    store(repo, before);
    const inTheWay = filesInTheWay(result);
    if (!inTheWay) throw gitFailure(args, result);
    const hint = "move them out of the way, then run the command again";
    throw new RimzError("DIRTY", `the main checkout has files that would be overwritten: ${someOf(inTheWay)}`, hint);
  }
  store(repo, after);
  // Git passes on the status of its post-checkout hook.
  if (result.status !== 0) reporter.warn(`git reported a failure after the switch: ${result.stderr || result.status}`);
  if (wasForeign && !after?.foreign && from) await applyFilters(repo, from);
}

/** Among foreign code git ran no filter, so the files that it wrote on the way out are written again. */
async function applyFilters(repo: Repository, from: string): Promise<void> {
  const git = mainGit(repo);
  const input = await git.bytes(["diff-tree", "-r", "--name-only", "-z", "--diff-filter=d", from, "HEAD", "--"]);
  const fields = fromBytes(await git.bytes(["check-attr", "-z", "--stdin", "filter"], { input }));
  const filtered = fields.filter(
    (path, at) => at % 3 === 0 && fields[at + 2] !== "unspecified" && rawEntryAt(repo.root, path)?.isFile(),
  );
  if (filtered.length === 0) return;
  // Git skips a file that it takes for current.
  for (const path of filtered) deleteFile(onDisk(repo.root, path));
  await git.text(["checkout-index", "--index", "-z", "--stdin"], { input: toBytes(filtered) });
}

function mainGit({ root, commonDir }: Repository): CheckoutGit {
  return CheckoutGit.of({ path: root, adminDir: commonDir });
}

function store(repo: Repository, record: Try | undefined): void {
  if (record) tryFormat.write(tryPath(repo), record);
  else deleteFile(tryPath(repo));
}
