import { ageOf } from "../../../base/duration.ts";
import { excerpt, shellLine } from "../../../base/text.ts";
import { leadersByTree } from "../../../land/panes.ts";
import { rewind } from "../../../review/rewind.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { fileList } from "../../worktree/receipts.ts";

export default command({
  summary: "Put a tree's HEAD, index and files back to a checkpoint, after saving them",
  args: {
    name: { describe: "Its name or its branch", complete: "tree" },
    id: { describe: "The checkpoint; by default the newest that differs from now", takes: "optional" },
  },
  flags: { force: { describe: "Rewind even though an agent is at work there" } },
  examples: [
    ["rimz worktree rewind auth", "Take the last turn back; the same again undoes that"],
    ["rimz worktree rewind auth 12", "Go to a checkpoint that `rimz worktree history auth` lists"],
  ],
  progress: "rewinding",
  async run({ args, flags, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, args.name);
    const { to, saved, branch, spared } = await rewind(context, tree, args.id, flags);
    const agent = (await leadersByTree(context)).get(tree.name);
    return {
      data: { name: tree.name, id: to.id, saved: saved.id, head: to.head, branch, spared },
      text: receipt(`rewound ${tree.name} to checkpoint ${to.id}`, [
        ["taken", `${ageOf(to.at)} ago, ${excerpt(to.prompt ? `${to.label}: ${to.prompt}` : to.label)}`],
        ["head", `${to.head.slice(0, 7)}, ${branch === null ? "detached" : `on ${branch}`}`],
        ["spared", spared.length > 0 && `${fileList(spared)}; what stands there is in no checkpoint`],
        ["undo", `rimz worktree rewind ${tree.name} ${saved.id}`],
        ["next", agent && `tell its agent what you took back: ${shellLine(["rimz", "message", agent])} TEXT`],
      ]),
    };
  },
});
