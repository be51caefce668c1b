// The one place that listens for the signals that ask a process to stop.
import { setImmediate as nextTurn } from "node:timers/promises";
import { RimzError } from "./errors.ts";

/** The signals by which a person, a terminal or a supervisor asks a command to stop. */
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

let holders = 0;
let passingListeners = 0;
let held: NodeJS.Signals | undefined;

function hold(signal: NodeJS.Signals): void {
  // A command that listens for the signal itself has its own plan for it.
  if (process.listenerCount(signal) === 1 + passingListeners) held ??= signal;
}

/** Calls `handler` for each interrupt, in place of ending the process. Returns the way to stop. */
export function catchInterrupts(handler: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of INTERRUPTS) process.on(signal, handler);
  return () => {
    for (const signal of INTERRUPTS) process.off(signal, handler);
  };
}

/** Aborts at the first interrupt. A second one ends the process. */
export function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  const release = catchInterrupts(() => {
    release();
    controller.abort();
  });
  return controller.signal;
}

/** Calls `listener` for each interrupt, which then takes its usual course. Returns the way to stop listening. */
export function onInterrupt(listener: (signal: NodeJS.Signals) => void): () => void {
  const passOn = (signal: NodeJS.Signals) => {
    listener(signal);
    stop();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  let isListening = true;
  const stop = () => {
    if (isListening) passingListeners--;
    isListening = false;
    for (const signal of INTERRUPTS) process.off(signal, passOn);
  };
  passingListeners++;
  for (const signal of INTERRUPTS) process.on(signal, passOn);
  return stop;
}

/** Lets `work` finish, or take itself back, before Ctrl-C or the like ends the process. */
export async function holdingInterrupts<T>(work: () => Promise<T>): Promise<T> {
  if (holders++ === 0) for (const signal of INTERRUPTS) process.prependListener(signal, hold);
  try {
    return await work();
  } finally {
    // A signal that came during synchronous work is seen only on the loop's next turn.
    await nextTurn();
    if (--holders === 0) {
      for (const signal of INTERRUPTS) process.off(signal, hold);
      if (held) process.kill(process.pid, held);
      held = undefined;
    }
  }
}

/** For work that comes in parts to start no more of them, so that the interrupt can take its course. */
export const isInterrupted = (): boolean => held !== undefined;

/** For held work to call where it can still turn back. */
export function throwIfInterrupted(): void {
  if (held) throw new RimzError("ERROR", "it was interrupted", "run the command again");
}
