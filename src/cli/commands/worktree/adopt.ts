import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { adoptTrees, listAdoptable } from "../../../worktree/adopt.ts";
import { assessTrees } from "../../../worktree/gate/assess.ts";
import { missingSeeds } from "../../../worktree/reseed.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { fileList, stateOf } from "../../worktree/receipts.ts";
import { rowOf } from "../../worktree/row.ts";

export default command({
  summary: "Take over git worktrees that were made by hand or by another tool, where they stand",
  args: { path: { describe: "The worktree's folder", takes: "many", complete: "path" } },
  flags: {
    all: { describe: "Adopt every worktree that rimz did not make" },
    base: { describe: "The branch that the work lands on; by default the trunk", value: "REF", complete: "base" },
    name: { describe: "What to call it; by default its folder's name", value: "NAME" },
  },
  examples: [["rimz worktree adopt ../app-login", "From now on it is listed, and reclaimed once its work has landed"]],
  progress: "adopting",
  async run({ args, flags: { all, base, name }, open }) {
    if (all === args.path.length > 0)
      throw new RimzError(
        "USAGE",
        "`rimz worktree adopt` takes either paths or --all",
        "`git worktree list` shows the paths",
      );
    if (name !== undefined && args.path.length !== 1)
      throw new RimzError("USAGE", "--name is for one worktree", "adopt them one at a time");
    const context = await open("change");
    const adoptions = await adoptTrees(context, all ? await listAdoptable(context.repo) : args.path, { base, name });
    const assessments = await assessTrees(
      context,
      adoptions.map(({ tree }) => tree),
    );
    const rows = assessments.map(({ report }, index) => ({ report, adopted: adoptions[index]?.adopted }));
    // They are adopted by now, whatever is wrong with a manifest.
    const missing = await Promise.all(
      adoptions.map(({ tree }) => missingSeeds(context, tree).then(fileList, () => "")),
    );
    const receipts = rows.map(({ report, adopted }, index) =>
      receipt(adopted ? `adopted ${report.name}` : `${report.name} is rimz's already, and stays as it is`, [
        ["path", shortPath(report.path)],
        ["branch", `${report.branch ?? "detached"}${report.target ? `, to land on ${report.target}` : ""}`],
        ["state", stateOf(report)],
        ["next", missing[index] && `\`rimz worktree reseed ${report.name}\` gives it ${missing[index]}`],
        [
          "note",
          report.removable && `the next sweep removes its folder; \`rimz worktree lease ${report.name}\` keeps it`,
        ],
      ]),
    );
    return {
      data: { worktrees: rows.map(({ report, adopted }) => ({ ...rowOf(report), adopted })) },
      text: receipts.join("\n") || "nothing to adopt",
    };
  },
});
