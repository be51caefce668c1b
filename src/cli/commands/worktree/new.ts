import { shortPath } from "../../../base/paths.ts";
import { plural } from "../../../base/text.ts";
import { labelOf } from "../../../forge/remote.ts";
import { createTree } from "../../../worktree/create/create.ts";
import { notesOn } from "../../../worktree/create/notes.ts";
import { previewTree } from "../../../worktree/create/preview.ts";
import { purposeOf } from "../../../worktree/open.ts";
import { previewPullRequest } from "../../../worktree/pull-request/enter.ts";
import { describeDestination, type Pull } from "../../../worktree/pull-request/look-up.ts";
import { planPullRequest } from "../../../worktree/pull-request/plan.ts";
import { describeWithheld } from "../../../worktree/pull-request/trust.ts";
import { isStrangers } from "../../../worktree/tree/marker.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { TREE_FLAGS, treeRequest } from "../../tree-flags.ts";
import { branchLine, noteLines, previewText, seededLine } from "../../worktree/receipts.ts";

export default command({
  summary: "Create a seeded tree, and launch nothing into it",
  args: { name: { describe: "Such as feat-a or fix/login; generated if left out", takes: "optional" } },
  flags: TREE_FLAGS,
  examples: [
    ["rimz worktree new feat-a", "A tree and branch from the main checkout's HEAD"],
    ["rimz worktree new hotfix --base v2.1", "From a tag"],
    ["rimz worktree new --from-pr 42", "A pull request, in pr-42"],
  ],
  progress: "making the tree",
  async run({ args, flags, open, format }) {
    const context = await open(purposeOf(flags["dry-run"]));
    const asked = treeRequest(args.name, flags);
    const plan = flags["from-pr"] === undefined ? undefined : await planPullRequest(context, flags["from-pr"], asked);
    if (asked.dryRun) {
      const { tree: _existing, ...preview } = await (plan
        ? previewPullRequest(context, plan)
        : previewTree(context, asked));
      return { data: { dryRun: true, ...preview }, text: previewText(preview) };
    }

    const { tree, baseLabel, seeded, linked, hookRan } = await createTree(context, plan?.request ?? asked);
    const destination = plan?.pull.destination;
    const { name, path, marker } = tree;
    const base = { ref: baseLabel, commit: marker.base_ref };
    const withheld = plan && (await describeWithheld(context, plan.pull, tree));
    return {
      data: {
        name,
        path,
        branch: marker.branch,
        base,
        seeded,
        linked,
        port: marker.port,
        hookRan,
        pullRequest: plan ? { ...summaryOf(plan.pull), trusted: !isStrangers(marker) } : null,
      },
      text: receipt(`created ${name}`, [
        ["path", shortPath(path)],
        ["branch", branchLine(marker.branch, base)],
        [destination?.kind === "review" ? "review" : "push", destination && describeDestination(destination)],
        ["carried", asked.carry && "the main checkout's uncommitted work, which stays there too"],
        ["seeded", seededLine(seeded, marker)],
        ["linked", linked > 0 && `${plural(linked, "path")} from .worktreelink`],
        ["hook", hookRan && "worktree.created ran"],
        ["without", withheld],
        ...noteLines(format === "text" ? await notesOn(context, tree, asked) : []),
        ["next", `rimz agents LAYOUT -w ${name}    or    rimz worktree cd ${name}`],
      ]),
    };
  },
});

function summaryOf({ number, destination }: Pull) {
  if (destination.kind === "review") return { number, push: null, review: destination.reason };
  const repository = destination.kind === "fork" ? labelOf(destination.remote) : destination.remote;
  return { number, push: { repository, branch: destination.branch }, review: null };
}
