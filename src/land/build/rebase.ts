// Rebases in a checkout that nobody else sees: it is not registered with git, and holds next to no files.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { entryAt, scratchFolder } from "../../base/files.ts";
import { shellLine, someOf } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { readConfig } from "../../git/config.ts";
import { gitFailure } from "../../git/failure.ts";
import { mergeBase } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { holdsForeignCode } from "../../git/trust.ts";
import { statePath } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { squashCommits } from "./commit.ts";
import { addsNothing, tryMerge } from "./trial.ts";

export interface Rebase {
  tree: Tree;
  head: string;
  onto: string;
  /** The commits up to this one are in `onto` already, under other ids. */
  landedUpTo: string | undefined;
  /** What a rebase cannot carry stays a merge commit under `faithful`, and is squashed under `linear`. */
  history: "faithful" | "linear" | "squashed";
  /** Whether every new commit must be signed. A trial needs no signature, and must not ask for a key. */
  sign: boolean;
  /** Whether `onto` holds code that the user has not vouched for. */
  isOntoForeign?: boolean;
}

export interface Conflict {
  /** Empty if the trouble is what its merge commits add. */
  paths: string[];
  /** The git command that meets it in the tree, given the branch to go onto. */
  fix: (branch: string) => string[];
}

type Rebased = { commit: string } | Conflict;

const SETTINGS = {
  "core.sparseCheckoutCone": "false",
  "core.splitIndex": "false",
  "submodule.recurse": "false",
  "rebase.rebaseMerges": "false",
  "rerere.enabled": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

// Git would drop a commit whose patch id the destination has, and patch ids ignore whitespace.
const FLAGS = [
  "--merge",
  "--reapply-cherry-picks",
  "--empty=drop",
  "--no-autosquash",
  "--no-update-refs",
  "--force-rebase",
];

export const rebasesFolder = (repo: Repository) => statePath(repo, "rebases");

/** A commit with the tree's work that `onto` can fast-forward to. It moves no ref. */
export async function rebaseAside(repo: Repository, rebase: Rebase): Promise<Rebased> {
  const { head, onto, history, sign } = rebase;
  const { git } = repo;
  const own = (await git.fields(["rev-list", "--header", "--topo-order", head, `^${onto}`, "--"])).map((raw) => {
    const [header = ""] = raw.split("\n\n", 1);
    const parents: string[] = header.match(/(?<=^parent ).*/gm) ?? [];
    return { id: header.slice(0, header.indexOf("\n")), parents, isSigned: /^gpgsig/m.test(header) };
  });
  if (own.length === 0) return { commit: onto };
  const isMerge = ({ parents }: (typeof own)[number]) => parents.length > 1;
  const isUpToDate = own.some(({ parents }) => parents.includes(onto));
  const landed = own.findIndex(({ id }) => id === rebase.landedUpTo);
  const since = rebase.landedUpTo && landed >= 0 && !own.slice(0, landed).some(isMerge) ? rebase.landedUpTo : onto;
  const hasMerges = since === onto && own.some(isMerge);
  const lacksSignature = sign && history !== "faithful" && own.some(({ isSigned }) => !isSigned);
  const fix = (branch: string) => {
    if (hasMerges) return ["merge", branch];
    return since === onto ? ["rebase", branch] : ["rebase", "--onto", branch, since.slice(0, 12)];
  };
  const squash = async (): Promise<Rebased> => {
    const parent = since === onto ? await mergeBase(repo, onto, head) : since;
    if (!parent) return { paths: ["a history of its own"], fix };
    const commit = await squashCommits(git, head, parent, onto, sign && parent === onto);
    return parent === onto ? { commit } : { fix, ...(await replay(repo, { ...rebase, head: commit }, parent)) };
  };

  if (history === "squashed" && own.length > 1) return squash();
  if (isUpToDate && !hasMerges && !lacksSignature) return { commit: head };
  const result = await replay(repo, rebase, since);
  if (!hasMerges) return { fix, ...result };

  // A rebase leaves out merge commits, and with them whatever was resolved or added there.
  // Not in the tree, where a merge driver would find its scripts.
  const merged = await tryMerge(git, onto, head);
  if ("commit" in result && (await addsNothing(git, result.commit, merged))) return result;
  if (history !== "faithful") return squash();
  return isUpToDate ? { commit: head } : { paths: "paths" in result ? result.paths : [], fix };
}

/** Completes "worktree NAME ...". */
export function describeConflict({ paths }: Pick<Conflict, "paths">, opponent: string): string {
  if (paths.length === 0) return "has merge commits whose changes a rebase would not carry over";
  return `conflicts with ${opponent} in ${someOf(paths, 10)}`;
}

export function fixCommand({ path }: Tree, { fix }: Conflict, branch: string): string {
  return shellLine(["git", "-C", path, ...fix(branch)]);
}

async function replay(
  repo: Repository,
  rebase: Rebase,
  since: string,
  { sparse = true } = {},
): Promise<{ commit: string } | { paths: string[] }> {
  const { tree, head, onto, sign } = rebase;
  // Below the git directory, so that config included by `gitdir:`, such as the user's identity, still applies.
  mkdirSync(rebasesFolder(repo), { recursive: true, mode: 0o700 });
  using scratch = scratchFolder(join(rebasesFolder(repo), `${process.pid}-`));
  const paths = { adminDir: scratch.path, path: join(scratch.path, "files") };
  const config = { ...SETTINGS, "core.sparseCheckout": String(sparse), "commit.gpgSign": String(sign) };
  const git = (rebase.isOntoForeign ? CheckoutGit.foreign(paths) : tree.git.inner(paths)).with({ config });
  for (const folder of ["files", "info", "reftable"]) mkdirSync(join(scratch.path, folder));
  writeFileSync(join(scratch.path, "commondir"), "../../..\n");
  writeFileSync(join(scratch.path, "HEAD"), `${onto}\n`);
  writeFileSync(join(scratch.path, "info/sparse-checkout"), ".gitattributes\n");
  // With a reftable, the file is only for show.
  if (entryAt(join(repo.commonDir, "reftable"))) await git.text(["update-ref", "--no-deref", "HEAD", onto]);
  await git.text(["read-tree", "-m", "-u", onto]);

  const args = ["rebase", "--quiet", ...FLAGS, "--onto", onto, since, head];
  const result = await git.run(args);
  if (result.status === 0) return { commit: await git.text(["rev-parse", "HEAD"]) };
  const unmerged = await git.fields(["ls-files", "--unmerged", "-z", "--format=%(path)"]);
  // A merge driver may be a script of the project's, which only a whole checkout has.
  const isOwnCode = !rebase.isOntoForeign && !holdsForeignCode(tree.adminDir);
  if (sparse && isOwnCode && (await readConfig(repo.git, "^merge\\..*\\.driver$")).length > 0)
    return await replay(repo, rebase, since, { sparse: false });
  if (unmerged.length === 0) throw gitFailure(args, result);
  return { paths: [...new Set(unmerged)] };
}
