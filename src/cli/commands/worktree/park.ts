import { refusal } from "../../../worktree/gate/reasons.ts";
import { removeTree } from "../../../worktree/remove/remove.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { fileList } from "../../worktree/receipts.ts";

export default command({
  summary: "Remove a clean tree's folder, and keep its branch",
  args: { name: { describe: "Its name or its branch", complete: "tree" } },
  examples: [["rimz worktree park auth", "Free the disk while a review is pending"]],
  progress: "parking",
  async run({ args, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, args.name);
    const removal = await removeTree(context, tree, { park: true });
    if (removal.outcome === "kept") throw refusal(tree.name, removal.blockers, "it was not parked");
    const { report, saved, unsaved, bytes } = removal;
    return {
      data: { name: report.name, path: report.path, branch: report.branch, head: report.head, saved, unsaved, bytes },
      text: receipt(`parked ${report.name}`, [
        ["branch", report.branch && `${report.branch}, kept`],
        ["saved", fileList(saved)],
        ["not saved", fileList(unsaved)],
        ["next", `rimz worktree restore ${report.name}`],
      ]),
    };
  },
});
