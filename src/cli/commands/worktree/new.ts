import { shortPath } from "../../../base/paths.ts";
import { createTree } from "../../../worktree/create/create.ts";
import { openContext } from "../../../worktree/open.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { TREE_FLAGS, treeRequest } from "../../tree-flags.ts";
import { branchLine, previewText } from "../../worktree/receipts.ts";

export default command({
  summary: "Create a seeded worktree, and launch nothing into it",
  args: { name: { describe: "Such as feat-a or fix/login; generated if left out", takes: "optional" } },
  flags: TREE_FLAGS,
  examples: [
    ["rimz worktree new feat-a", "A tree and branch from the main checkout's HEAD"],
    ["rimz worktree new hotfix --base v2.1", "From a tag"],
    ["rimz worktree new --from-pr 42", "A pull request, in pr-42"],
  ],
  async run({ args, flags, reporter }) {
    const context = await openContext(flags.root ?? ".", reporter);
    const request = treeRequest(args.name, flags);
    if (request.dryRun) {
      const { previewTree } = await import("../../../worktree/create/preview.ts");
      const { tree: _existing, ...preview } = await previewTree(context, request);
      return { data: { dryRun: true, ...preview }, text: previewText(preview) };
    }

    const { tree, baseLabel, seeded, linked, hookRan } = await createTree(context, request);
    const { name, path, marker } = tree;
    const base = { ref: baseLabel, commit: marker.base_ref };
    return {
      data: { name, path, branch: marker.branch, base, seeded, linked, port: marker.port, hookRan },
      text: receipt(`created ${name}`, [
        ["path", shortPath(path)],
        ["branch", branchLine(marker.branch, base)],
        ["seeded", seeded > 0 && `${seeded} file(s) from .worktreeinclude`],
        ["linked", linked > 0 && `${linked} dir(s) from .worktreelink`],
        ["hook", hookRan && "worktree.created ran"],
        ["next", `rimz agents <spec> -w ${name}    or    rimz worktree cd ${name}`],
      ]),
    };
  },
});
