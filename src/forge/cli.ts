// What rimz asks of a forge's command-line tool, and the one place that starts one.
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { ForgeComment } from "./comments.ts";
import type { Listed } from "./progress.ts";
import type { Remote } from "./remote.ts";

export interface PullRequest {
  state: "open" | "closed" | "merged";
  target: string;
  /** Null once the branch or its fork is gone. */
  head: { branch: string; fork: Fork | null } | null;
}

export interface Fork {
  /** Its path on the same host. */
  path: string;
  maintainersCanPush: boolean;
}

export interface Merge {
  number: number;
  commits: string[];
  target: string;
  mergeCommit: string | null;
}

export interface Proposal {
  branch: string;
  /** The path of the repository that has the branch, if that is another on the same host. */
  fork: string | null;
  target: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Call {
  remote: Remote;
  /** What the repository calls it. */
  name: string;
  /** The main checkout. These tools read the repository that they start in, so it is never a pull request's tree. */
  cwd: string;
  /** A time as from `Date.now()`, which every request that the question takes shares. */
  deadline: number;
  env?: Record<string, string>;
  input?: string;
}

export interface ForgeCli {
  program: string;
  serves(host: string): boolean;
  /** The command that logs in. */
  login(host: string): string;
  /** Throws unless the tool is logged in to the remote's host. */
  checkLogin(call: Call): Promise<unknown>;
  view(call: Call, number: number): Promise<PullRequest>;
  /** The pull request with this number, or from this branch, if it has been merged. */
  findMerge(call: Call, which: number | string): Promise<Merge | undefined>;
  /** The pull requests with these numbers, and the newest from these branches. It may hold some that are not wanted. */
  list(call: Call, which: (number | string)[], isWanted: (pull: Listed) => boolean): Promise<Listed[]>;
  /** Those in threads that are not resolved, and what a review that asks for changes says of the whole. */
  comments(call: Call, number: number): Promise<ForgeComment[]>;
  open(call: Call, proposal: Proposal): Promise<{ number: number; url: string }>;
}

/** For a tool that prints a new pull request's address. */
export const PrintedAddress = v.pipe(
  v.string(),
  v.transform((text) => text.match(/https?:\/\/[^\s\p{Cc}]+\/pulls?\/\d+/gu)?.at(-1) ?? ""),
  v.nonEmpty("it holds no address of a pull request"),
  v.transform((url) => ({ url, number: Number(url.split("/").at(-1)) })),
);

const UNATTENDED = {
  NO_COLOR: "1",
  CLICOLOR_FORCE: "0",
  GH_FORCE_TTY: "",
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GLAB_CHECK_UPDATE: "false",
};

/** Runs the tool and reads its JSON. `faultIn` finds, in its stderr, a failure that its exit status hides. */
export function ask<T>(
  cli: ForgeCli,
  call: Call,
  args: string[],
  schema: v.GenericSchema<unknown, T>,
  faultIn?: (stderr: string) => string | undefined,
): Promise<T> {
  return askForText(cli, call, args, v.pipe(v.string(), v.parseJson(), schema), faultIn);
}

export async function askForText<T>(
  cli: ForgeCli,
  { remote, cwd, deadline, env, input = "" }: Call,
  args: string[],
  schema: v.GenericSchema<string, T>,
  faultIn?: (stderr: string) => string | undefined,
): Promise<T> {
  const refuse = (cause: string, hint = `log in with \`${cli.login(remote.host)}\``) =>
    new RimzError("FETCH_FAILED", `${cli.program} could not answer: ${cause}`, hint);

  const { execa } = await import("execa");
  const child = execa(cli.program, args, {
    cwd,
    env: { ...inheritedEnvironment(), ...UNATTENDED, ...env },
    extendEnv: false,
    input,
    reject: false,
    timeout: Math.max(deadline - Date.now(), 1),
    killSignal: "SIGKILL",
  });
  // A wrapper script's child can outlive it and hold the pipes open.
  child.once("exit", () => child.killed && [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
  const { failed, timedOut, exitCode, stdout, stderr } = await child;
  if (timedOut) throw refuse("it did not finish in time", `check your connection to ${remote.host}`);
  if (failed) throw refuse(stderr.trim() || `exit status ${exitCode}`);
  const fault = faultIn?.(stderr);
  if (fault) throw refuse(fault);

  const answer = v.safeParse(schema, stdout);
  if (answer.success) return answer.output;
  const [issue] = answer.issues;
  throw refuse(`its answer is not understood (${[v.getDotPath(issue), issue.message].filter(Boolean).join(": ")})`);
}
