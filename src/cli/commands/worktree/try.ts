import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { shortRef } from "../../../git/queries.ts";
import { toText } from "../../../git/raw-paths.ts";
import { uncommittedIn } from "../../../worktree/gate/status.ts";
import { conditionOf, findTree } from "../../../worktree/tree/trees.ts";
import { endTry, type Switched, tryTree } from "../../../worktree/try.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { fileList } from "../../worktree/receipts.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Show a tree's last commit in the main checkout, where your editor and dev server are",
  args: { name: TREE_ARG },
  flags: {
    back: { describe: "Return to the branch that the main checkout left" },
    "trust-pr": { describe: "Put a stranger's pull request beside your secrets without asking" },
  },
  examples: [
    ["rimz worktree try auth", "Run it again to see newer commits"],
    ["rimz worktree try --back", "Commits that you made meanwhile are kept on a branch"],
  ],
  progress: "switching the main checkout",
  async run({ args, flags, open }) {
    if (flags.back && args.name !== undefined) throw new RimzError("USAGE", "--back takes no name", "leave one out");
    const context = await open("change", { lenient: true });
    const { repo } = context;
    if (flags.back) {
      const ended = await endTry(context);
      if (!ended) return { data: { name: null }, text: "no tree is being tried" };
      return { data: dataOf(ended), text: receipt(`back on ${shortRef(ended.left)}`, [keptLine(ended)]) };
    }

    const tree = await findTree(repo, nameOrHere(repo, args.name));
    const uncommitted = conditionOf(tree) === "intact" ? (await uncommittedIn(tree)).map(toText) : [];
    const tried = await tryTree(context, tree, { trustPr: flags["trust-pr"] });
    return {
      data: { ...dataOf(tried), uncommitted },
      text: receipt(`trying ${tree.name} at ${tried.commit.slice(0, 7)}`, [
        ["path", shortPath(repo.root)],
        ["without", uncommitted.length > 0 && `what it has not committed: ${fileList(uncommitted)}`],
        keptLine(tried),
        ["beware", tried.foreign && "what you run there, git hooks included, runs its code unconfined"],
        ["next", `rimz worktree try --back    returns to ${shortRef(tried.left)}`],
      ]),
    };
  },
});

function dataOf({ name, commit, left, keptOn }: Switched) {
  return { name, commit, left: shortRef(left), keptOn };
}

function keptLine({ keptOn }: Switched): [string, string | null] {
  return ["kept", keptOn && `the commits that were on no branch, on ${keptOn}`];
}
