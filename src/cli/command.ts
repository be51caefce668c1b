// What a file in commands/ exports. Parsing, help, completion and the reference are all derived from it.
import type { Config } from "../config/load.ts";
import type { Purpose } from "../worktree/open.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { ConsoleReporter } from "./console-reporter.ts";
import type { Format, Result } from "./output.ts";

/** What the shell may offer for a value: a fixed list, or names looked up when Tab is pressed. */
export type Completion =
  | readonly string[]
  | "tree"
  | "removed-tree"
  | "slot"
  | "team"
  | "layout"
  | "address"
  | "branch"
  | "base"
  | "config-key"
  | "template"
  | "task"
  | "loop"
  | "path";

export interface Arg {
  describe: string;
  /** Required unless this says otherwise. `many` takes the rest, which may be none. */
  takes?: "optional" | "many";
  complete?: Completion;
}

export interface Flag {
  describe: string;
  /** The placeholder for its value, such as `REF`. A flag without one is a switch. */
  value?: string;
  /** The value may be left out, and the flag then reads `true`. */
  bare?: true;
  alias?: string;
  complete?: Completion;
}

type ArgValue<A> = A extends { takes: "many" }
  ? string[]
  : A extends { takes: "optional" }
    ? string | undefined
    : string;
type FlagValue<F> = F extends { bare: true }
  ? string | true | undefined
  : F extends { value: string }
    ? string | undefined
    : boolean;

export type FlagValues<F> = { [K in keyof F]: FlagValue<F[K]> };

export interface Invocation<A, F> {
  args: { [K in keyof A]: ArgValue<A[K]> };
  flags: FlagValues<F>;
  /** The words after `--`, for a command that declares `passthrough`. */
  passthrough: string[];
  format: Format;
  /** Warnings, progress and questions, all on stderr. It never asks under --json or without a terminal. */
  reporter: ConsoleReporter;
  /** The repository that the command means, recovered. `lenient` goes on when the config is broken. */
  open: (purpose: Purpose, options?: { lenient: boolean }) => Promise<Context>;
  /** The settings in force there, for a command that also works outside a repository. */
  config: (options?: { lenient: boolean }) => Promise<Config>;
}

export interface Command<A = Record<string, Arg>, F = Record<string, Flag>> {
  summary: string;
  /** On a folder's index.ts: what the whole group is for, when that differs from `summary`. */
  group?: string;
  /** Left out of help and completion. */
  hidden?: true;
  args?: A;
  flags?: F;
  /** Names the words after `--`, such as `AGENT ARGS`. Without it they are ordinary arguments. */
  passthrough?: string;
  /** What the progress line says until a step has more to tell. Not for a command that reads or streams to the terminal. */
  progress?: string;
  examples?: [commandLine: string, effect: string][];
  run(invocation: Invocation<A, F>): Promise<Result | void> | Result | void;
}

export function command<const A extends Record<string, Arg> = {}, const F extends Record<string, Flag> = {}>(
  definition: Command<A, F>,
): Command<A, F> {
  return definition;
}
