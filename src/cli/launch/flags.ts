import { fstatSync } from "node:fs";
import type { Foreground } from "../../base/child/foreground.ts";
import { RimzError } from "../../base/errors.ts";
import { givenRoot } from "../../base/working-folder.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import { enclosingRoom } from "../../room/client.ts";
import { runAttended, type TreeProgram } from "../../worktree/run-command.ts";
import type { Flag, FlagValues } from "../command.ts";
import type { ConsoleReporter } from "../console-reporter.ts";
import type { Format } from "../output.ts";
import { terminalSize } from "../room/attach.ts";
import { ISOLATION_FLAGS, isolationFlags, TREE_FLAGS, treeRequest } from "../tree-flags.ts";

export const PROMPT_ARG = { describe: "For the team's leader, else the first agent", takes: "optional" } as const;

export const DETACH_FLAG = { describe: "Open the panes without going to them" } as const;

export const LAUNCH_FLAGS = {
  worktree: {
    describe: "Create or reuse this tree; with no name, generate one",
    value: "NAME",
    bare: true,
    alias: "w",
    complete: "tree",
  },
  ...TREE_FLAGS,
  pool: { describe: "Take a warm slot of the pool as the tree" },
  channel: { describe: "Use this channel instead of the tree's name", value: "CHANNEL" },
  detach: DETACH_FLAG,
  print: { describe: "Run one agent headless, and print only its output", alias: "p" },
  resume: { describe: "Put each agent back into its last conversation" },
  model: { describe: "The model for every agent in the layout", value: "MODEL" },
  ...ISOLATION_FLAGS,
} as const satisfies Record<string, Flag>;

export type LaunchFlags = FlagValues<typeof LAUNCH_FLAGS>;

export interface LaunchWords {
  spec: string;
  prompt: string | undefined;
  flags: LaunchFlags;
  passthrough: string[];
  format: Format;
}

const EXCLUSIVE: [keyof LaunchFlags, keyof LaunchFlags][] = [
  ["print", "detach"],
  ["pool", "worktree"],
  ["pool", "carry"],
  ["pool", "checkout"],
  ["pool", "from-pr"],
  ["pool", "resume"],
];

export function toRequest(
  { spec, prompt, flags, passthrough, format }: LaunchWords,
  reporter: ConsoleReporter,
): LaunchRequest {
  requireCompatible(flags);
  return {
    spec,
    prompt: prompt?.trim() ? prompt : undefined,
    model: flags.model,
    args: passthrough,
    tree: wishedTree(flags),
    fromPr: flags["from-pr"],
    root: givenRoot(),
    channel: flags.channel,
    isolation: isolationFlags(flags),
    headless: flags.print
      ? { hasInput: isPiped(), run: inForeground(reporter, { capture: format !== "text" }) }
      : undefined,
    resume: flags.resume,
    dryRun: flags["dry-run"],
    detach: flags.detach,
    size: flags.print ? undefined : attachingSize(flags.detach, format),
  };
}

export function requireCompatible(flags: Partial<LaunchFlags>): void {
  for (const [one, other] of EXCLUSIVE)
    if (flags[one] && flags[other])
      throw new RimzError("USAGE", `--${one} and --${other} do not go together`, "leave one out");
}

export function inForeground(reporter: ConsoleReporter, manner: Partial<Foreground>) {
  return (program: TreeProgram) => {
    // A progress line must not be drawn over the program's output.
    reporter.endProgress();
    return runAttended(program, { terminal: false, daemons: "end", ...manner }, reporter);
  };
}

/** The terminal's size, if this command should end by attaching to it. From inside a pane the room shows the new tab. */
export function attachingSize(detach: boolean, format: Format) {
  return detach || format !== "text" || enclosingRoom() ? undefined : terminalSize();
}

function wishedTree(flags: LaunchFlags): LaunchRequest["tree"] {
  const { worktree, checkout, "from-pr": fromPr } = flags;
  if (flags.pool) return { ...treeRequest(undefined, flags), pool: true };
  if (typeof worktree === "string" && /\s/.test(worktree))
    throw new RimzError(
      "INVALID_NAME",
      `\`${worktree}\` is not a valid tree name`,
      "-w takes the next word, so a prompt goes before it; a name has no spaces, as in feat-a or fix/login",
    );
  // An empty name, as from an unset variable, must be refused and not taken for "no tree".
  if ((worktree ?? checkout ?? fromPr) !== undefined)
    return treeRequest(worktree === true ? undefined : worktree, flags);
  const shaping = (["base", "branch", "carry", "include-file"] as const).find((flag) => flags[flag]);
  if (shaping) throw new RimzError("USAGE", `--${shaping} shapes a new tree, and this launch makes none`, "add -w");
  return undefined;
}

export function isPiped(): boolean {
  return !fstatSync(0).isCharacterDevice();
}
