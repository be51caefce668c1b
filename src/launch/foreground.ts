import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, RimzError } from "../base/errors.ts";
import { endProcessTree, exitCodeOf, INTERRUPT_GRACE_MS, INTERRUPTS } from "../base/processes.ts";

/** A daemon that escaped may hold the pipes open for ever. */
const DRAIN_MS = 2000;

export interface Finished {
  exitCode: number;
  /** Empty unless it was captured. */
  output: string;
}

export interface PipeOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  capture: boolean;
  /** For a container engine's client, which on a signal would quit and report success. It is only killed, if it lingers. */
  unsignalled?: boolean;
  onSpawn?: (pid: number) => void;
}

/** Runs a program on pipes, never on the terminal, and returns once it and its descendants have ended. */
export async function runOnPipes(
  [program = "", ...args]: string[],
  { cwd, env, capture, unsignalled, onSpawn }: PipeOptions,
): Promise<Finished> {
  const { stdin, stdout, stderr } = process;
  const run = randomUUID();
  const tag = `RIMZ_RUN=${run}`;
  const child = spawn(program, args, {
    cwd,
    env: { ...env, RIMZ_RUN: run },
    // In a session of its own it gets each signal once, from here, and its descendants can be found.
    detached: true,
    stdio: [stdin.isTTY ? "ignore" : 0, capture || stdout.isTTY ? "pipe" : 1, stderr.isTTY ? "pipe" : 2],
  });
  const { pid } = child;
  if (pid === undefined) {
    const [error] = await once(child, "error");
    throw new RimzError(
      "ERROR",
      `\`${program}\` could not be started: ${messageOf(error)}`,
      "check that it runs by itself",
    );
  }

  onSpawn?.(pid);
  const closed = once(child, "close");
  const output = capture && child.stdout ? text(child.stdout).catch(() => "") : "";
  if (!capture) child.stdout?.pipe(stdout, { end: false });
  child.stderr?.pipe(stderr, { end: false });

  const forward = (signal: NodeJS.Signals) =>
    void endProcessTree(pid, { tag, firstSignal: unsignalled ? "SIGCONT" : signal, graceMs: INTERRUPT_GRACE_MS });
  for (const signal of INTERRUPTS) process.on(signal, forward);
  try {
    await once(child, "exit");
    await endProcessTree(pid, { tag });
    await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })]);
    for (const pipe of [child.stdout, child.stderr]) pipe?.push(null);
    return { exitCode: exitCodeOf(child.exitCode, child.signalCode), output: await output };
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, forward);
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
  }
}
