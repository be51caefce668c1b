import { listCheckouts } from "../../git/queries.ts";
import { openJudge } from "../proof/judge.ts";
import { workOf } from "../proof/targets.ts";
import type { Context } from "../tree/context.ts";
import { type ListedTree, listTrees } from "../tree/trees.ts";
import { assessTree } from "./assess.ts";
import type { TreeReport } from "./report.ts";

export interface Explanation extends TreeReport {
  missing: { path: string }[];
  /** The subject and date of the commit that the proof names, if this clone has it. */
  witness: { subject: string; date: string } | null;
}

/** The tree's row of `list`, with the evidence behind it. */
export async function explainTree(context: Context, tree: ListedTree): Promise<Explanation> {
  const { report, work } = await assessTree(context, tree);
  const witness = report.proof && (await describeCommit(context, report.proof.commit));
  if (!work || report.state !== "unlanded") return { ...report, missing: [], witness };

  using judge = await openJudge(context.repo);
  const checkouts = await listCheckouts(context.repo);
  const trees = listTrees(context.repo).flatMap((other) => {
    const checkout = checkouts.find(({ path }) => path === other.path);
    const theirs = workOf(other, checkout);
    return theirs ? { name: other.name, work: theirs } : [];
  });
  const [missing, conflicts] = await Promise.all([judge.missing(work), judge.conflicts(trees, tree.name)]);
  return { ...report, conflicts: conflicts.get(tree.name) ?? [], missing: missing.map((path) => ({ path })), witness };
}

async function describeCommit({ repo }: Context, commit: string): Promise<Explanation["witness"]> {
  const args = ["rev-list", "--missing=allow-any", "--max-count=1", "--no-commit-header", "--format=%cs %s", commit];
  const { status, stdout } = await repo.git.run(args);
  const [date = "", subject = ""] = stdout.toString().trimEnd().split(/ (.*)/s);
  return status === 0 && date ? { subject, date } : null;
}
