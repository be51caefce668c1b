// The one place that starts git. Code outside this folder gets a `Git` from a repository or a checkout, and cannot make one.
import { spawn } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, RimzError } from "../base/errors.ts";
import { inheritedEnvironment } from "./environment.ts";
import { gitFailure } from "./failure.ts";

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

/** Where git runs, and the variables and settings that no call can override. */
export interface Pin extends Pick<GitOptions, "env" | "config"> {
  directory: string;
}

const PREDICTABLE = {
  RIMZ_GIT: "1",
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // A look at a tree must never take the index lock from under the agent that works there.
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
};

/**
 * Git writes and deletes a worktree's registration a file at a time, and any git that reads it meanwhile dies. No lock
 * helps, since the writer may be an agent's own git, or one that outlived a killed rimz.
 */
const HALF_REGISTERED = /^fatal: (failed to read|Invalid path|bad object|could not create directory) .*\bworktrees\//m;
const RETRY_PAUSES_MS = [20, 100, 400, 1500];

type Args = readonly string[];

export class Git {
  readonly #pin: () => Pin | Promise<Pin>;

  constructor(pin: () => Pin | Promise<Pin>) {
    this.#pin = pin;
  }

  /** The same git, with these variables and settings for each call. */
  with({ env, config }: Pick<GitOptions, "env" | "config">): Git {
    return new Git(async () => {
      const pin = await this.#pin();
      return {
        ...pin,
        env: { ...env, ...pin.env },
        config: { ...config, ...pin.config },
      };
    });
  }

  /** Runs a command and reports how it ended. */
  async run(args: Args, options: GitOptions = {}): Promise<GitResult> {
    if (args[0]?.startsWith("-") && args[0] !== "--version")
      throw new Error(`git's own option ${args[0]} could undo its pin`);
    const usesOpenFile = typeof options.input === "number" || options.output !== undefined;
    for (let attempt = 0; ; attempt++) {
      const result = await startGit(await this.#pin(), args, options);
      if (usesOpenFile || result.status === 0 || !HALF_REGISTERED.test(result.stderr)) return result;
      await options.undo?.();
      if (attempt === RETRY_PAUSES_MS.length) return result;
      await delay(RETRY_PAUSES_MS[attempt]);
    }
  }

  /** The output, byte for byte. Throws GIT_FAILED unless it succeeds. */
  async bytes(args: Args, options?: GitOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (result.status !== 0) throw gitFailure(args, result);
    return result.stdout;
  }

  /** The output without its last newline. Throws GIT_FAILED unless it succeeds. */
  async text(args: Args, options?: GitOptions): Promise<string> {
    return textOf(await this.bytes(args, options));
  }

  /** The fields of a command that was given `-z`. */
  async fields(args: Args, options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").slice(0, -1);
  }

  /** For commands that answer "no" with status 1: their output, or undefined. Any other failure throws. */
  async ask(args: Args, options?: GitOptions): Promise<string | undefined> {
    const result = await this.run(args, options);
    if (result.status > 1) throw gitFailure(args, result);
    return result.status === 0 ? textOf(result.stdout) : undefined;
  }
}

/** Not execa: every command passes through here, often hundreds of times, and its costs would outweigh git's own. */
function startGit(pin: Pin, args: Args, { input, output, env, config, timeoutMs }: GitOptions): Promise<GitResult> {
  const settings = Object.entries({ ...config, ...pin.config }).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return new Promise((resolve, reject) => {
    // Git changes folder itself so that a missing folder is not mistaken for a missing git.
    const child = spawn("git", ["-C", pin.directory, ...settings, ...args], {
      env: {
        ...inheritedEnvironment(),
        ...PREDICTABLE,
        ...env,
        GIT_DIR: undefined,
        GIT_WORK_TREE: undefined,
        ...pin.env,
      },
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
    child.on("close", (status, signal) =>
      resolve({
        status: status ?? 128,
        stdout: Buffer.concat(stdout),
        stderr: [Buffer.concat(stderr).toString().trim(), signal && `killed by ${signal}`].filter(Boolean).join("\n"),
      }),
    );
  });
}

function textOf(output: Buffer): string {
  return output.toString().replace(/\n$/, "");
}
