import { printable } from "../../../base/text.ts";
import { diffTree } from "../../../worktree/landing/diff.ts";
import { openContext } from "../../../worktree/open.ts";
import { findTree } from "../../../worktree/trees.ts";
import { command } from "../../command.ts";
import { paint } from "../../output.ts";

export default command({
  summary: "Show a worktree's work against its base, committed or not",
  args: { name: { describe: "Its name, its branch, or a unique part of either", complete: "tree" } },
  flags: { stat: { describe: "Show only how much each file changed" } },
  examples: [
    ["rimz worktree diff auth --stat", "Which files an agent has touched"],
    ["rimz worktree diff auth | less", "Read all of it"],
  ],
  async run({ args, flags, reporter, format }) {
    const { repo } = await openContext(".", reporter, { lenient: true });
    const tree = await findTree(repo, args.name, { loosely: true });
    const { base, files, output } = await diffTree(repo, tree, flags);
    if (format !== "text")
      return { data: { name: tree.name, base, files, patch: flags.stat ? null : output.toString() } };
    // A pipe gets git's exact bytes, which `git apply` needs. A screen gets nothing that could steer it.
    if (!process.stdout.isTTY) return void process.stdout.write(output);
    return { text: output.toString().split(/\r?\n/).slice(0, -1).map(colour).join("\n") };
  },
});

function colour(line: string): string {
  const text = line.split("\t").map(printable).join("\t");
  if (/^(diff --git|--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/.test(line)) return paint.bold(text);
  if (line.startsWith("@@")) return paint.cyan(text);
  if (line.startsWith("+")) return paint.green(text);
  return line.startsWith("-") ? paint.red(text) : text;
}
