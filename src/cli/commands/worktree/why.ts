import { shortPath } from "../../../base/paths.ts";
import { plural } from "../../../base/text.ts";
import { type CheckStatus, checkStatuses } from "../../../land/check/results.ts";
import { explainTree, type Explanation, withAdvice } from "../../../worktree/gate/explain.ts";
import { findListedTree } from "../../../worktree/tree/trees.ts";
import { withRoot } from "../../advice.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { stateOf } from "../../worktree/receipts.ts";
import { rowOf } from "../../worktree/row.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

const PATHS_SHOWN = 20;

type Line = [label: string, value: string];

export default command({
  summary: "Explain whether a tree's work has landed, what keeps it, and how to clear that",
  args: { name: LOOSE_TREE_ARG },
  examples: [["rimz worktree why auth", "The commit that holds its work, or the paths still missing"]],
  progress: "reading the tree",
  async run({ args, open }) {
    const context = await open("read", { lenient: true });
    const tree = await findListedTree(context.repo, nameOrHere(context.repo, args.name), { loosely: true });
    const explained = await explainTree(context, tree);
    const [check = null] = await checkStatuses(context, [{ tree, report: explained }]);
    const why = withAdvice(explained, check?.stale ? undefined : check?.state);
    return {
      data: { ...rowOf(why), missing: why.missing, witness: why.witness, check },
      text: receipt(`${why.name}: ${stateOf(why)}`, [...evidence(why), ...checkLines(why, check), ...nextSteps(why)]),
    };
  },
});

function evidence(why: Explanation): Line[] {
  const { proof, witness, missing, conflicts } = why;
  const commit = `${proof?.commit.slice(0, 10)}${witness ? ` "${witness.subject}" (${witness.date})` : ""}`;
  return [
    ["target", why.target ?? ""],
    ["proof", proof ? `${claimOf(why)} ${commit}` : ""],
    ...list(
      "missing",
      missing.map(({ path }) => path),
    ),
    ...list(
      "conflict",
      conflicts.flatMap((conflict) => conflict.paths.map((path) => `${path}, with ${conflict.with}`)),
    ),
  ];
}

function checkLines({ name }: Explanation, check: CheckStatus | null): Line[] {
  if (!check) return [];
  const stale = check.stale ? `, but that is stale: \`rimz check ${name}\` runs it on what is there now` : "";
  return [
    ["check", check.state + withRoot(stale)],
    ["  log", check.state === "failed" && check.log ? shortPath(check.log) : ""],
  ];
}

function claimOf({ proof, empty }: Explanation): string {
  if (empty) return `it has no commits of its own, and ${proof?.target} holds`;
  if (proof?.method === "ancestor") return `${proof.target} contains its HEAD,`;
  if (proof?.method === "merged-pr") return `its pull request was merged into ${proof.target} as`;
  return `${proof?.target} held all of its changes at`;
}

function nextSteps({ name, keeps, removable, pool }: Explanation): Line[] {
  if (removable) return [["next", `nothing keeps it: \`rimz worktree remove ${name}\` reclaims it`]];
  if (pool && keeps.length === 0) return [["next", "it is a free pool slot: `rimz pool prune` removes it"]];
  return keeps.flatMap(({ detail, fix }): Line[] => [
    ["kept", `it ${detail}`],
    ["  fix", fix],
  ]);
}

function list(label: string, items: string[]): Line[] {
  const hidden = items.length - PATHS_SHOWN;
  const shown =
    hidden > 1 ? [...items.slice(0, PATHS_SHOWN), `and ${plural(hidden, "more path")} (--json has all)`] : items;
  return shown.map((item) => [label, item]);
}
