// What became of each tree of a landing, in words for its user and for its agent.
import { gistOfLog } from "../base/child/log.ts";
import { RimzError } from "../base/errors.ts";
import { shellLine, someOf } from "../base/text.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { Clash } from "./build/chain.ts";
import { describeConflict, fixCommand } from "./build/rebase.ts";
import type { CheckResult } from "./check/run.ts";
import type { Destination } from "./destination.ts";
import { type Route, stackOf } from "./route.ts";

export interface TreeOutcome {
  name: string;
  outcome: "landed" | "conflict" | "failed" | "skipped";
  /** Why it was left. For one that landed, why its tree is still there, or in a plan what is to be committed. */
  reason: string | null;
  /** The files that conflict. */
  paths: string[];
  /** The file with the output of the check that failed. */
  log: string | null;
  next: string | null;
  reclaimed: boolean;
  /** The agent that was told of the trouble. */
  handedBack: string | null;
}

/** `advice` is the message for the tree's agent. */
export type Left = TreeOutcome & { tree: Tree; advice?: string };

const LOG_LINES_SENT = 40;

export function outcomeOf(tree: Tree, outcome: TreeOutcome["outcome"], details: Partial<Left> = {}): Left {
  const blank = { reason: null, paths: [], log: null, next: null, reclaimed: false, handedBack: null };
  return { tree, name: tree.name, outcome, ...blank, ...details };
}

export function skipped(
  tree: Tree,
  { message, hint }: Pick<RimzError, "message" | "hint">,
  log: string | null = null,
): Left {
  return outcomeOf(tree, "skipped", { reason: message.replace(`tree \`${tree.name}\` `, "it "), next: hint, log });
}

export function orphaned(route: Route): Left {
  const names = stackOf(route).map(({ tree }) => tree.name);
  const message = `it is stacked on ${route.parent?.tree.name}, and lands only with it`;
  return skipped(route.tree, { message, hint: shellLine(["rimz", "land", ...names]) });
}

export function conflicted(clash: Clash, { name: branch }: Destination): Left {
  const { route, paths, opponents } = clash;
  const { tree } = route;
  const advice = [
    `Your work in ${tree.name} did not land: it conflicts with ${branch}${opponents.length > 0 ? `, which has just taken in ${opponents.join(" and ")}` : ""}.`,
    `The conflicts are in:\n${someOf(paths, 50)}`,
    `Run \`${shellLine(["git", ...clash.fix(branch)])}\` in your tree. In each file, keep what both sides meant to do; ` +
      `\`${shellLine(["git", "log", "-p", `${route.head.slice(0, 12)}..${branch}`, "--", ...paths.slice(0, 5)])}\` shows the other side. ` +
      `Then \`git add\` the files and run \`git ${clash.fix(branch)[0]} --continue\`, until it is done.`,
    `Run the tests, and commit any fix. Leave ${branch} itself alone: the user lands your branch again.`,
  ].join("\n\n");
  const reason = `it ${describeConflict(clash, opponents.join(" and ") || branch)}`;
  return outcomeOf(tree, "conflict", { reason, paths, next: fixCommand(tree, clash, branch), advice });
}

/** The check fails without the tree that was suspected. If that left no tree in it, it was of the destination `alone`. */
export function blameless(routes: Route[], { name }: Destination, { reason, log, lasts }: CheckResult, alone: boolean) {
  const again = shellLine(["rimz", "land", ...routes.map(({ tree }) => tree.name), "--again"]);
  const message = `${alone ? `${name} fails the check by itself` : "the check now fails on what had passed"} (${reason})`;
  const hint =
    alone && lasts
      ? `fix ${name}, or land the tree that fixes it alone; if the cause is gone: ${again}`
      : "fix what the log shows, then land again";
  return routes.map(({ tree }) => skipped(tree, { message, hint }, log));
}

/** `before` are the trees that were below it in the check, and passed. */
export function failed(
  { config }: Context,
  route: Route,
  { name: branch }: Destination,
  { reason, log }: CheckResult,
  before: string[],
): Left {
  const { tree, landedUpTo } = route;
  const below = before.length > 0 ? `${branch} with ${someOf(before)}` : branch;
  const rebase = shellLine(["git", "rebase", ...(landedUpTo ? ["--onto", branch, landedUpTo.slice(0, 12)] : [branch])]);
  const advice = [
    `Your work in ${tree.name} did not land: \`${config.check.command}\` fails (${reason}) with your commits on top of ${below}, and passes without them. From its output:`,
    gistOfLog(log, LOG_LINES_SENT).join("\n"),
    `Run \`${rebase}\` in your tree, and then that command. Fix the cause without weakening a test, and commit. ` +
      `If it passes for you, look for a file that git ignores or that you have not committed. Leave ${branch} itself alone: the user lands your branch again.`,
  ].join("\n\n");
  const next = `fix it and commit; if the test is flaky: ${shellLine(["rimz", "check", tree.name, "--again"])}`;
  return outcomeOf(tree, "failed", { reason: `it fails the check on ${below} (${reason})`, log, next, advice });
}
