// Runs a program for as long as the caller waits, with the caller's input and output, and passes its signals on.
import { spawn, type StdioOptions } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, RimzError } from "../errors.ts";
import { catchInterrupts } from "../interrupts.ts";
import { endProcessTree, exitCodeOf, INTERRUPT_GRACE_MS, sendSignal } from "../processes.ts";
import { type Program, requireFitting } from "./program.ts";

/** A daemon that escaped may hold the pipes open for ever. */
const DRAIN_MS = 2000;

export interface Finished {
  exitCode: number;
  /** Empty unless it was captured. */
  output: string;
}

export interface Foreground {
  /** Whether it may use the caller's terminal. Otherwise it gets pipes in place of that, and a session of its own. */
  terminal: boolean;
  /** Returns its output instead of showing it. Not with `terminal`. */
  capture?: boolean;
  /** Whether what it leaves running is ended with it. */
  daemons: "end" | "spare";
  /** For a program of rimz's own, which reports over a channel, and passes signals on to its descendants itself. */
  onMessage?: (message: unknown) => void;
}

/** Not execa, whose loading would add to every headless launch. Throws NOT_FOUND if the program cannot be started. */
export async function runInForeground(
  { argv: [program = "", ...args], cwd, env }: Program,
  { terminal, capture, daemons, onMessage }: Foreground,
): Promise<Finished> {
  requireFitting({ argv: [program, ...args], env });
  const { stdin, stdout, stderr } = process;
  const run = randomUUID();
  const tag = `RIMZ_RUN=${run}`;
  const pipes: StdioOptions = [
    stdin.isTTY ? "ignore" : 0,
    capture || stdout.isTTY ? "pipe" : 1,
    stderr.isTTY ? "pipe" : 2,
    ...(onMessage ? ["ipc" as const] : []),
  ];
  // In a session of its own it gets each signal once, from here.
  const child = spawn(program, args, {
    cwd,
    env: { ...env, RIMZ_RUN: run },
    detached: !terminal,
    stdio: terminal ? "inherit" : pipes,
  });
  const { pid } = child;
  if (pid === undefined) {
    const [error] = await once(child, "error");
    throw new RimzError(
      "NOT_FOUND",
      `\`${program}\` could not be started: ${messageOf(error)}`,
      "check that it runs by itself",
    );
  }

  if (onMessage) child.on("message", onMessage);
  const closed = once(child, "close");
  const output = capture && child.stdout ? text(child.stdout).catch(() => "") : "";
  if (!capture) child.stdout?.pipe(stdout, { end: false });
  child.stderr?.pipe(stderr, { end: false });

  const forward = (signal: NodeJS.Signals) => {
    if (onMessage) sendSignal(pid, signal);
    else if (!terminal || signal === "SIGTERM" || signal === "SIGHUP")
      void endProcessTree(pid, { tag, firstSignal: signal, graceMs: INTERRUPT_GRACE_MS });
    // The keyboard's signals have reached it already, and an interactive program lives on after them.
    else if (!stdin.isTTY) sendSignal(pid, signal);
  };
  const releaseInterrupts = catchInterrupts(forward);
  try {
    await once(child, "exit");
    if (daemons === "end") await endProcessTree(pid, { tag });
    await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })]);
    for (const pipe of [child.stdout, child.stderr]) pipe?.push(null);
    return { exitCode: exitCodeOf(child.exitCode, child.signalCode), output: await output };
  } finally {
    releaseInterrupts();
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
  }
}
