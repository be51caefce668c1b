// The command that most likely comes next. Each ends with --root, and so works from anywhere.
import { shellLine } from "../base/text.ts";
import { enclosingRoom } from "../room/client.ts";
import type { Agent } from "./agents.ts";
import type { StagedTree } from "./stages.ts";

const commandIn = (root: string, words: string[]) => shellLine(["rimz", ...words, "--root", root]);

/** Undefined if none of them has a pane. */
export function nextForAgents(agents: Agent[]): string | undefined {
  const { address, room } = agents.find((agent) => agent.address) ?? {};
  if (!address || !room) return undefined;
  return commandIn(room, enclosingRoom() === room ? ["agents", "focus", address] : ["attach", "--focus", address]);
}

export function nextForTree(root: string, staged: StagedTree): string {
  const isWithAgent =
    ["blocked", "working", "empty"].includes(staged.stage) || (staged.stage === "conflict" && staged.dirty);
  return (isWithAgent && nextForAgents(staged.agents)) || commandIn(root, wordsFor(staged));
}

function wordsFor({
  tree: { name },
  stage,
  state,
  agents,
  dirty,
  isTroubled,
  check,
  pr,
  awaitsPush,
}: StagedTree): string[] {
  const checked = check && !check.stale ? check.state : undefined;
  const handBack = agents.some(({ address, status }) => address && status !== "exited") &&
    !dirty && ["land", name, "--hand-back"];
  if (isTroubled) return ["worktree", "why", name];
  switch (stage) {
    case "conflict":
      if (dirty) return ["run", "-w", name];
      return handBack || ["worktree", "update", name];
    case "failed":
      return (checked === "failed" && handBack) || ["check", name];
    case "review":
      if (!dirty && pr?.state === "open") return ["worktree", "push", name];
      return !dirty && checked === "passed" ? ["land", name] : ["review", name];
    case "ready":
      if (awaitsPush) return ["land", name, "--push"];
      return ["land", name, ...(dirty ? ["--commit"] : [])];
    case "submitted":
      return ["worktree", "sweep", "--fetch"];
    case "landed":
      if (state === "landed" && agents.length === 0) return ["worktree", "remove", name];
      return [
        "worktree",
        "sweep",
        ...(state === "landed" ? [] : ["--fetch"]),
        ...(agents.length > 0 ? ["--close"] : []),
      ];
    case "empty":
      return ["run", "-w", name];
    default:
      return ["worktree", "diff", name];
  }
}
