// Rebases in a checkout that nobody else sees: it is not registered with git, and holds next to no files.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RimzError } from "../base/errors.ts";
import { shellLine, someOf } from "../base/text.ts";
import { gitFailure } from "../git/failure.ts";
import type { Repository } from "../git/repository.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { Destination } from "./destination.ts";

interface Rebase {
  head: string;
  destination: Destination;
  /** The commits up to this one have landed already, under other ids. */
  landedUpTo: string | undefined;
}

const SPARSE = {
  "core.sparseCheckout": "true",
  "core.sparseCheckoutCone": "false",
  "core.splitIndex": "false",
  "submodule.recurse": "false",
  "rebase.rebaseMerges": "false",
  "rerere.enabled": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

// Git would drop a commit whose patch id the destination has, and patch ids ignore whitespace.
const FLAGS = ["--merge", "--reapply-cherry-picks", "--empty=drop", "--no-autosquash", "--no-update-refs"];

/** A commit with the tree's work that the destination can fast-forward to. It moves no ref. */
export async function rebaseAside(repo: Repository, tree: Tree, rebase: Rebase): Promise<string> {
  const { head, destination, landedUpTo } = rebase;
  const onto = destination.commit;
  const ask = (...args: string[]) => tree.git.text(args);
  const hasMerges = (since: string) => ask("rev-list", "--merges", "--max-count=1", head, `^${since}`, `^${onto}`);
  const isUpToDate = (await ask("rev-list", "--max-count=1", onto, `^${head}`)) === "";

  if (!(await hasMerges(onto)) && isUpToDate) return head;
  const since = landedUpTo && !(await hasMerges(landedUpTo)) ? landedUpTo : onto;
  const result = await replay(tree, head, since, onto);

  if (since === onto && (await hasMerges(onto))) {
    // A rebase leaves out merge commits, and with them whatever was resolved or added there.
    // Not in the tree, where a merge driver would find its scripts.
    const merged = await repo.git.run(["merge-tree", "--write-tree", onto, head]);
    const isWhole =
      "commit" in result && merged.stdout.toString().trim() === (await ask("rev-parse", `${result.commit}^{tree}`));
    if (isWhole) return result.commit;
    if (isUpToDate) return head;
    const problem = "has merge commits whose changes a rebase would not carry over";
    throw conflict(tree, destination, "conflicts" in result ? conflictsIn(result.conflicts, destination) : problem, [
      "merge",
      destination.ref,
    ]);
  }
  if ("commit" in result) return result.commit;
  const fix = since === onto ? ["rebase", destination.name] : ["rebase", "--onto", destination.name, since];
  throw conflict(tree, destination, conflictsIn(result.conflicts, destination), fix);
}

async function replay(
  tree: Tree,
  head: string,
  since: string,
  onto: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  // Below the git directory, so that config included by `gitdir:`, such as the user's identity, still applies.
  const adminDir = join(tree.adminDir, "rimz-rebase");
  const path = join(adminDir, "files");
  const git = tree.git.inner({ path, adminDir }).with({ config: SPARSE });
  const clear = () => rmSync(adminDir, { recursive: true, force: true, maxRetries: 5 });
  clear();
  try {
    for (const folder of ["files", "info", "reftable"]) mkdirSync(join(adminDir, folder), { recursive: true });
    writeFileSync(join(adminDir, "commondir"), "../../..\n");
    writeFileSync(join(adminDir, "HEAD"), `${onto}\n`);
    writeFileSync(join(adminDir, "info/sparse-checkout"), ".gitattributes\n");
    await git.text(["update-ref", "--no-deref", "HEAD", onto]);
    await git.text(["read-tree", "-m", "-u", onto]);

    const args = ["rebase", "--quiet", ...FLAGS, "--onto", onto, since, head];
    const result = await git.run(args);
    if (result.status === 0) return { commit: await git.text(["rev-parse", "HEAD"]) };
    const unmerged = await git.fields(["ls-files", "--unmerged", "-z", "--format=%(path)"]);
    if (unmerged.length === 0) throw gitFailure(args, result);
    return { conflicts: [...new Set(unmerged)] };
  } finally {
    clear();
  }
}

function conflictsIn(paths: string[], { name }: Destination): string {
  return `conflicts with ${name} in ${someOf(paths, 10)}`;
}

function conflict(tree: Tree, destination: Destination, problem: string, fix: string[]): RimzError {
  return new RimzError(
    "MERGE_CONFLICT",
    `worktree \`${tree.name}\` ${problem}; neither it nor ${destination.name} was changed`,
    `settle it with \`${shellLine(["git", "-C", tree.path, ...fix])}\`, then merge again`,
  );
}
