import { shellLine } from "../../base/text.ts";
import { checkTrees } from "../../land/check/trees.ts";
import { leadersByTree } from "../../land/panes.ts";
import { command } from "../command.ts";
import { outcomeLines } from "../land/receipts.ts";
import { namedTrees, TREES_ARG } from "../land/trees.ts";

export default command({
  summary: "Run the project's check on what a tree's target would become",
  args: { name: TREES_ARG },
  flags: {
    together: { describe: "Check the trees as one result" },
    again: { describe: "Run it even if these files have been checked" },
  },
  examples: [
    ["rimz check auth", "Its commits on top of the newest target, in a checkout of rimz's own"],
    ["rimz check auth billing --together", "Whether the two work with each other"],
  ],
  progress: "preparing the check",
  async run({ args, flags, open }) {
    const context = await open("change");
    const checks = await checkTrees(context, await namedTrees(context, args.name, "name one: rimz check NAME"), flags);
    const passed = checks.every(({ state }) => state === "passed");
    const agents = passed ? undefined : await leadersByTree(context);
    const landAll = shellLine([
      "rimz",
      "land",
      ...checks.flatMap(({ state, names }) => (state === "passed" ? names : [])),
    ]);
    const lines = checks.map(({ names, state, cached, destination, reason, next, log }) => {
      const name = names.join(" + ");
      const detail = `on ${destination}${reason ? ` (${reason})` : ""}${cached ? ", as before" : ""}`;
      return {
        word: state,
        name,
        detail: state === "conflict" ? (reason?.replace(`${name} conflicts`, "it conflicts") ?? null) : detail,
        agent: agents?.get(name),
        next: state === "failed" ? `fix it and commit; if the test is flaky: ${next}` : (next ?? landAll),
        log: state === "failed" ? log : null,
      };
    });
    return { data: { checks }, text: outcomeLines(lines), exitCode: passed ? 0 : 1 };
  },
});
