// The one place that starts git.
import { spawn } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, RimzError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";

export interface GitOptions {
  /** Bytes, or an open file to read them from. */
  input?: string | Buffer | number;
  /** An open file that takes the output, for what may not fit in memory. */
  output?: number;
  env?: Record<string, string>;
  /** `-c` settings for this call alone. */
  config?: Record<string, string>;
  /** Set it for anything that reaches the network. */
  timeoutMs?: number;
  /** Takes back what the command does before it reads the worktrees, so that it can be tried again. */
  undo?: () => Promise<unknown>;
}

export interface GitResult {
  status: number;
  stdout: Buffer;
  stderr: string;
}

/** What `git rev-parse --local-env-vars` lists, less the config variables, which name no repository. */
const REPOSITORY_VARIABLES = new Set(
  [
    "ALTERNATE_OBJECT_DIRECTORIES",
    "COMMON_DIR",
    "CONFIG",
    "DIR",
    "GRAFT_FILE",
    "IMPLICIT_WORK_TREE",
    "INDEX_FILE",
    "INTERNAL_SUPER_PREFIX",
    "NAMESPACE",
    "NO_REPLACE_OBJECTS",
    "OBJECT_DIRECTORY",
    "PREFIX",
    "REPLACE_REF_BASE",
    "SHALLOW_FILE",
    "WORK_TREE",
  ].map((name) => `GIT_${name}`),
);

/** This process's environment, less the variables that would point git at another repository. */
export function inheritedEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.has(name) && name !== "RIMZ_GIT");
  return Object.fromEntries(kept.map(([name, value]) => [name, value ?? ""]));
}

/** In the environment of every git that rimz starts, so that one rimz does not take another's for a user. */
export const OWN_GIT_TAG = "RIMZ_GIT=1";

const PREDICTABLE = {
  RIMZ_GIT: "1",
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // A look at a tree must never take the index lock from under the agent that works there.
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
};

/** Config under which git starts no hook and no file watcher. */
export const RUN_NOTHING = { "core.hooksPath": "/dev/null", "core.fsmonitor": "false" };

const bareRepositories = new Set<string>();

/** Under `safe.bareRepository=explicit`, git works in a bare repository only when it is named as one. */
export function noteBareRepository(gitDir: string): void {
  bareRepositories.add(gitDir);
}

/**
 * Git writes and deletes a worktree's registration a file at a time, and any git that reads it meanwhile dies. No lock
 * helps, since the writer may be an agent's own git, or one that outlived a killed rimz.
 */
const HALF_REGISTERED = /^fatal: (failed to read|Invalid path|bad object|could not create directory) .*\bworktrees\//m;
const RETRY_PAUSES_MS = [20, 100, 400, 1500];

/** Runs git in `directory` and reports how it ended. */
export async function runGit(directory: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const usesOpenFile = typeof options.input === "number" || options.output !== undefined;
  for (let attempt = 0; ; attempt++) {
    const result = await startGit(directory, args, options);
    if (usesOpenFile || result.status === 0 || !HALF_REGISTERED.test(result.stderr)) return result;
    await options.undo?.();
    if (attempt === RETRY_PAUSES_MS.length) return result;
    await delay(RETRY_PAUSES_MS[attempt]);
  }
}

/** Not execa: every command passes through here, often hundreds of times, and its costs would outweigh git's own. */
function startGit(directory: string, args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { input, output, env, config = {}, timeoutMs } = options;
  const settings = Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  if (bareRepositories.has(directory) && !env?.GIT_DIR) settings.push("--git-dir", directory);
  return new Promise((resolve, reject) => {
    // Git changes folder itself so that a missing folder is not mistaken for a missing git.
    const child = spawn("git", ["-C", directory, ...settings, ...args], {
      env: { ...inheritedEnvironment(), ...PREDICTABLE, ...env },
      stdio: [typeof input === "number" ? input : input === undefined ? "ignore" : "pipe", output ?? "pipe", "pipe"],
      timeout: timeoutMs,
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    // Git may exit without reading its input; its status tells why.
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (error) =>
      reject(
        hasCode(error, "ENOENT")
          ? new RimzError("MISSING_DEPENDENCY", "git is not on PATH", "install git 2.38 or later")
          : error,
      ),
    );
    child.on("exit", () => {
      if (!child.killed) return;
      // A transport helper can outlive git and hold the pipes open.
      child.stdout?.destroy();
      child.stderr?.destroy();
      reject(
        new RimzError(
          "TIMEOUT",
          `git ${args[0]} did not finish in time`,
          "check the connection to the remote, then try again",
        ),
      );
    });
    child.on("close", (status) =>
      resolve({
        status: status ?? 128,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString().trim(),
      }),
    );
  });
}

/** Git's output, byte for byte. Throws GIT_FAILED unless it succeeds. */
export async function gitBytes(directory: string, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const result = await runGit(directory, args, options);
  if (result.status !== 0) throw gitFailure(args, result);
  return result.stdout;
}

/** Git's output without its last newline. Throws GIT_FAILED unless it succeeds. */
export async function git(directory: string, args: readonly string[], options?: GitOptions): Promise<string> {
  return textOf(await gitBytes(directory, args, options));
}

/** The fields of a command that was given `-z`. */
export async function gitFields(directory: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await gitBytes(directory, args, options)).toString().split("\0").slice(0, -1);
}

/** For commands that answer "no" with status 1: their output, or undefined. Any other failure throws. */
export async function askGit(
  directory: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | undefined> {
  const result = await runGit(directory, args, options);
  if (result.status > 1) throw gitFailure(args, result);
  return result.status === 0 ? textOf(result.stdout) : undefined;
}

export function gitFailure(args: readonly string[], { status, stderr }: GitResult): RimzError {
  const command = args.find((arg) => !arg.startsWith("-"));
  const emptyPointer = /^fatal: failed to read (.*\/worktrees\/[^/]+\/commondir):/m.exec(stderr)?.[1];
  return new RimzError(
    "GIT_FAILED",
    `git ${command} failed: ${stderr || `exit status ${status}`}`,
    emptyPointer
      ? `a \`git worktree add\` was cut short; in the main checkout, run \`echo ../.. > ${shellLine([emptyPointer])}\``
      : "fix what git reports, then run the command again",
  );
}

function textOf(output: Buffer): string {
  return output.toString().replace(/\n$/, "");
}
