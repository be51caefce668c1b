import { EXIT_CODES, RimzError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import { someOf } from "../../base/text.ts";
import { land, type LandResult } from "../../land/land.ts";
import { leadersByTree } from "../../land/panes.ts";
import { undoLanding, type Undone } from "../../land/undo.ts";
import { landsApproved } from "../../review/approval.ts";
import { purposeOf } from "../../worktree/open.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { command } from "../command.ts";
import { landingText, planText } from "../land/receipts.ts";
import { namedTrees, requireNamesOrAll, TREES_ARG } from "../land/trees.ts";
import { receipt, type Result } from "../output.ts";

export default command({
  summary: "Put trees' work on their target if it passes the check, and reclaim them",
  args: { name: TREES_ARG },
  flags: {
    all: { describe: "Every tree with unlanded commits and no agent at work, oldest first" },
    approved: { describe: "Those of them that are approved" },
    squash: { describe: "Make one commit of each tree" },
    commit: { describe: "Commit a tree's uncommitted work first, instead of skipping it" },
    push: { describe: "Land on top of the remote's branch, and move the local one once the push is accepted" },
    "hand-back": { describe: "Send the agent of each tree that is left its conflicts or the failure from the log" },
    "no-check": { describe: "Land without running the check" },
    again: { describe: "Run each check even if these files have been checked" },
    close: { describe: "Close the idle panes of the trees that land" },
    keep: { describe: "Keep the trees that land" },
    "dry-run": { describe: "Print the plan and change nothing" },
    undo: { describe: "Take the last landing back, and restore the trees that it reclaimed" },
    yes: { describe: "Do not ask first", alias: "y" },
  },
  examples: [
    ["rimz land auth", "Check it on the newest target, land it and reclaim it"],
    ["rimz land --all --hand-back", "Land what passes, and tell the other agents what to fix"],
    ["rimz land --undo", "Take that back"],
  ],
  progress: "planning the landing",
  async run({ args, flags, open, reporter }) {
    const {
      all,
      approved,
      close,
      keep,
      yes,
      undo,
      "dry-run": dryRun,
      "no-check": noCheck,
      "hand-back": handBack,
    } = flags;
    if (close && keep) throw new RimzError("USAGE", "--close and --keep do not go together", "leave one out");
    requireNamesOrAll(args.name, all);
    requireNamesOrAll(args.name, approved, "--approved");
    if (undo && args.name.length + Object.values({ ...flags, yes: false, root: false }).filter(Boolean).length > 1)
      throw new RimzError("USAGE", "--undo takes back the whole of the last landing", "run `rimz land --undo` alone");
    const context = await open(purposeOf(dryRun));
    if (undo) return takeBack(context, yes);

    const trees = all || approved ? "all" : await namedTrees(context, args.name, "name them, or pass --all");
    const confirm = (preview: LandResult) => {
      const names = preview.trees.flatMap(({ name, outcome }) => (outcome === "landed" ? name : []));
      if (reporter.confirm) reporter.show(planText(preview));
      return ask(
        reporter,
        names.length > 0 ? `land ${someOf(names)} on ${preview.destination}` : "hand the conflicts back",
      );
    };
    const landing = await land(context, {
      ...flags,
      trees,
      isApproved: approved ? (route) => landsApproved(context.repo, route) : undefined,
      dryRun,
      noCheck,
      handBack,
      confirm: yes ? undefined : confirm,
    });
    if (!landing) return { text: "Landing aborted; nothing changed." };
    if (landing.trees.length === 0)
      return {
        data: landing,
        text: `no ${approved ? "approved " : ""}tree is ready to land; \`rimz status\` shows where each stands`,
      };
    const exitCode = landing.trees.every(({ outcome }) => outcome === "landed") ? 0 : EXIT_CODES.TREE_KEPT;
    if (dryRun) return { data: landing, text: planText(landing), exitCode };
    const agents = exitCode === 0 ? new Map() : await leadersByTree(context);
    return { data: landing, text: landingText(landing, agents), exitCode };
  },
});

async function takeBack(context: Context, yes: boolean): Promise<Result> {
  const confirm = ({ trees, destination }: Undone) =>
    ask(context.reporter, `take ${someOf(trees)} back off ${destination}`);
  const undone = await undoLanding(context, yes ? undefined : confirm);
  if (!undone) return { text: "Undo aborted; nothing changed." };
  const { destination, to, trees, restored } = undone;
  const text = receipt(`took ${someOf(trees)} back off ${destination}`, [
    ["now at", to.slice(0, 7)],
    ["restored", restored.join(", ")],
    ["next", "rimz status"],
  ]);
  return { data: undone, text };
}

function ask({ confirm }: Reporter, action: string): Promise<boolean> {
  if (confirm) return confirm(`Go on, and ${action}?`);
  throw new RimzError(
    "NEEDS_CONFIRMATION",
    `rimz will not ${action} without confirmation`,
    "add --yes; --dry-run shows a landing's plan",
  );
}
