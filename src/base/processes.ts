import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { processTable } from "./process-table/index.ts";
import { type ProcessInfo } from "./process-table/table.ts";

/** Time for an interrupted program to tidy up, or an agent to save its conversation, before it is killed. */
export const INTERRUPT_GRACE_MS = 5000;

/** A pid with `START_SCOPE`, so that neither a reused pid nor one of another PID namespace is taken for the original. */
export interface ProcessId {
  pid: number;
  started: string;
}

/** `unseen` is a process of another PID namespace, such as the host's from a dev container. */
export function presenceOf({ pid, started }: ProcessId): "running" | "ended" | "unseen" {
  const [start, scope = processTable.scope()] = started.split("_");
  if (scope !== processTable.scope()) return "unseen";
  return processTable.one(pid)?.started === start ? "running" : "ended";
}

/** A process that cannot be seen is presumed alive. Signal only one that is `running`. */
export function mayBeAlive(id: ProcessId): boolean {
  return presenceOf(id) !== "ended";
}

export function identify(pid: number): ProcessId {
  return { pid, started: `${processTable.one(pid)?.started ?? ""}_${processTable.scope()}` };
}

let own: ProcessId | undefined;

export function thisProcess(): ProcessId {
  return (own ??= identify(process.pid));
}

export function isThisProcess({ pid, started }: ProcessId): boolean {
  return pid === process.pid && started === thisProcess().started;
}

/** This process, the rest of the pipeline that it writes to, and its ancestors. */
export function ownLineage(): Set<number> {
  const lineage = new Set([process.pid]);
  for (const pid of lineage) for (const reader of processTable.readersOf(pid)) lineage.add(reader);
  for (let pid = process.ppid; pid > 0; pid = processTable.one(pid)?.parent ?? 0) lineage.add(pid);
  return lineage;
}

/** The exit code that a shell would report. */
export function exitCodeOf(code: number | null | undefined, signal: NodeJS.Signals | null | undefined): number {
  return signal ? 128 + constants.signals[signal] : (code ?? 1);
}

interface EndOptions {
  /** A `NAME=value` unique to the leader's environment. It finds daemons that left its session and lost their parent. */
  tag?: string;
  firstSignal?: NodeJS.Signals;
  graceMs?: number;
  /** What starts after the first signal, such as a commit on the way out, runs until the grace is over. */
  sparesCleanUp?: boolean;
}

/** No process has this id, so only the tag selects. */
export const NO_LEADER = -1;

/** How long a killed process may take to go. One stuck in the kernel never does. */
const KILL_PATIENCE_MS = 5000;

/** Ends a session leader and all its descendants, politely and then by force, and returns when they are gone. */
export async function endProcessTree(
  leader: number | undefined,
  { tag, firstSignal = "SIGTERM", graceMs = 2000, sparesCleanUp }: EndOptions = {},
) {
  const signalled = new Map<number, string>();
  const forceAt = Date.now() + graceMs;
  for (let pause = 5; Date.now() < forceAt + KILL_PATIENCE_MS; pause = Math.min(pause * 2, 100)) {
    const tagged = new Set(tag ? processTable.withVariable(tag) : []);
    const family = withDescendants(
      ({ pid, group, session, started }) =>
        pid === leader || group === leader || session === leader || tagged.has(pid) || signalled.get(pid) === started,
    );
    if (family.length === 0) return;
    const signalsNewcomers = !sparesCleanUp || signalled.size === 0;
    for (const { pid, started } of family) {
      if (Date.now() >= forceAt) sendSignal(pid, "SIGKILL");
      else if (signalsNewcomers && !signalled.has(pid)) sendSignal(pid, firstSignal);
      signalled.set(pid, started);
    }
    await delay(pause);
  }
}

/** Ends all that `parent` has started so far, and spares it. */
export async function endChildren(parent: number, options: EndOptions): Promise<void> {
  const children = processTable.all().filter((child) => child.parent === parent);
  await Promise.all(children.map(({ pid }) => endProcessTree(pid, options)));
}

/** This process is left out: it may have been started from inside the family that it is ending. */
function withDescendants(isRoot: (info: ProcessInfo) => boolean): ProcessInfo[] {
  const everyone = processTable.all().filter(({ pid }) => pid !== process.pid);
  const family = new Set(everyone.filter(isRoot));
  for (const member of family) for (const other of everyone) if (other.parent === member.pid) family.add(other);
  return [...family];
}

/** Signals a process, or a group by its negative id, that may have ended already. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // Gone, or no longer ours to signal.
  }
}
