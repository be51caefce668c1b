import { shellLine } from "../../base/text.ts";
import { checkTrees } from "../../land/check/trees.ts";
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
  async run({ args, flags, open }) {
    const context = await open("change");
    const checks = await checkTrees(context, await namedTrees(context, args.name, "name one: rimz check NAME"), flags);
    const lines = checks.map(({ names, state, cached, destination, reason, next, log }) => ({
      word: state,
      name: names.join(" + "),
      detail:
        state === "conflict"
          ? reason
          : `on ${destination}${reason ? ` (${reason})` : ""}${cached ? ", as before" : ""}`,
      next: next ?? (checks.length === 1 ? shellLine(["rimz", "land", ...names]) : null),
      log: state === "failed" ? log : null,
    }));
    return {
      data: { checks },
      text: outcomeLines(lines),
      exitCode: checks.every(({ state }) => state === "passed") ? 0 : 1,
    };
  },
});
