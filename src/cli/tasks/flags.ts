// What `task add` and `loop add` have in common.
import { parseDuration } from "../../base/duration.ts";
import { RimzError } from "../../base/errors.ts";
import { LONGEST_PROMPT } from "../../tasks/queue/plan.ts";
import type { Assignment } from "../../tasks/queue/records.ts";
import type { Flag, FlagValues } from "../command.ts";
import { requireCompatible } from "../launch/flags.ts";
import { readSource } from "../read-source.ts";
import { ISOLATION_FLAGS, isolationFlags, TREE_FLAGS, treeRequest } from "../tree-flags.ts";

export const PROMPT_ARG = {
  describe: "What the agent is to do; without it, --file or stdin",
  takes: "optional",
} as const;

export const TASK_FLAGS = {
  agent: { describe: "The agent, profile or command that does it", value: "AGENT", complete: "layout" },
  file: {
    describe: "Take the prompt from this file, after PROMPT if both are given; - is stdin",
    value: "FILE",
    complete: "path",
  },
  tries: { describe: "Hand a failed check or a conflict back, up to this many turns in all (1)", value: "N" },
  land: { describe: "Land the work if it passes the check" },
  "no-check": { describe: "Leave the work unchecked, even with --land" },
  timeout: { describe: "Stop a turn after this long, in place of tasks.timeout", value: "DURATION" },
  worktree: { describe: "Create or reuse this tree", value: "NAME", bare: true, alias: "w", complete: "tree" },
  ...TREE_FLAGS,
  pool: { describe: "Take a warm slot of the pool as the tree" },
  model: { describe: "The model to ask for", value: "MODEL" },
  ...ISOLATION_FLAGS,
} as const satisfies Record<string, Flag>;

export async function toAssignment(text: string | undefined, flags: FlagValues<typeof TASK_FLAGS>, args: string[]) {
  const { agent, model, file, tries = "1", land, timeout, worktree, pool } = flags;
  if (!agent) throw new RimzError("USAGE", "a task needs an agent", "name one, such as --agent claude");
  requireCompatible(flags);
  const { dryRun: _dryRun, ...tree } = treeRequest(worktree === true ? undefined : worktree, flags);
  const isPiped = text === "-" || (text === undefined && !process.stdin.isTTY);
  const source = file ?? (isPiped ? "-" : undefined);
  const parts = [!isPiped && text, source !== undefined && (await readSource(source, LONGEST_PROMPT))];
  return {
    prompt: parts.filter(Boolean).join("\n\n"),
    agent,
    model,
    args,
    tree: { ...tree, pool },
    fromPr: flags["from-pr"],
    isolation: isolationFlags(flags),
    maxTries: /^\d+$/.test(tries) ? Number(tries) : NaN,
    timeoutMs: timeout === undefined ? undefined : parseDuration(timeout, "--timeout"),
    land,
    noCheck: flags["no-check"],
  } satisfies Assignment;
}

export const TASK_ARG = { describe: "The task's id, such as t3", complete: "task" } as const;
export const LOOP_ARG = { describe: "The loop's name", complete: "loop" } as const;
