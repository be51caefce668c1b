import { spawnSync } from "node:child_process";
import { catchInterrupts } from "../interrupts.ts";
import { exitCodeOf } from "../processes.ts";

/** Lends the terminal to the user's editor or pager, which is a shell command line, and returns its exit code. */
export function runUsersTool(script: string, options: { input?: string; env?: NodeJS.ProcessEnv } = {}): number {
  // Ctrl-C is the tool's to answer. To die of it would leave the tool and the shell to fight for the terminal.
  const release = catchInterrupts(() => {});
  const stdin = options.input === undefined ? "inherit" : "pipe";
  const { status, signal } = spawnSync("/bin/sh", ["-c", script], { ...options, stdio: [stdin, "inherit", "inherit"] });
  release();
  return exitCodeOf(status, signal);
}
