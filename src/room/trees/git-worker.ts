// Git never runs in the server. Each of these jobs runs in a worker, a program that lives for that one job.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { outsideAnyPane, requireUnmoved } from "../../base/paths.ts";
import { stdioWithoutPanes } from "../../terminal/device/pty.ts";
import type { TurnEdge } from "../../worktree/checkpoints/turns.ts";
import type { Keep } from "../../worktree/gate/reasons.ts";
import type { TreeSpec } from "../protocol.ts";

export interface Checkout {
  channel: string;
  folder: string;
  /** Its repository's, which may not be the room's. */
  root: string;
}

export interface CheckoutFacts {
  channel: string;
  branch: string | null;
  /** The tree that the main checkout is trying. */
  trying?: string | undefined;
  /** Null for a checkout that is not a tree of rimz's. */
  stage: string | null;
  needsUser: boolean;
  prompt: string | null;
  dirty: boolean;
  check: { state: "passed" | "failed" | "conflict" | "running"; stale: boolean } | null;
  /** The folders in which a commit, merge or fetch that changes these facts leaves a trace. */
  gitFolders: string[];
}

/** Somewhere to go outside this room's panes. */
export interface Place {
  /** Null for this machine. */
  host: string | null;
  repo: string;
  /** A tree's, or else a channel's. */
  name: string;
  /** Null unless it is a tree. */
  path: string | null;
  stage: string;
  /** Its prompt, or else why its agent is blocked. */
  about: string | null;
  /** The root of its room, and its pane there if it has one. */
  room: string;
  address: string | null;
}

export interface Sighting {
  places: Place[];
  /** The names of the rooms and hosts that did not answer. */
  silent: string[];
}

/** What a question about a tree rests on. */
export interface TreeFacts {
  head: string | null;
  keeps: string[];
}

export interface Verdict {
  outcome: "removed" | "returned" | "kept";
  keeps: Keep[];
  /** Whether the tree was kept for reasons that the room's user may overrule. */
  isOpen: boolean;
  /** Present if it is open. */
  facts?: TreeFacts | undefined;
  /** The receipt. */
  lines: string[];
}

export interface AutoCheck {
  /** The tree that was checked. Null if none was due. */
  checked: string | null;
  /** The folders in which a move of a target leaves a trace. None while `check.auto` is off. */
  gitFolders: string[];
}

export interface Advance {
  start: { id: string; channel: string; handle: string }[];
  /** The names of the loops that are due. */
  fire: string[];
  /** The queued tasks and the active loops, as their environments are filed. */
  waiting: string[];
  wakeAt: number | null;
  /** What the sidebar says of the tasks that have neither a pane nor a tree, and of the loops. */
  rows: { label: string; state: string }[];
  /** The folder in which signals appear, while a loop listens. */
  watch: string | null;
}

export interface Jobs {
  checkpoint: { ask: { tree: TreeSpec } & TurnEdge; answer: null };
  /** `open` are the tasks that have a pane, and `crashes` those whose pane could not do its job. */
  advance: {
    ask: { root: string; open: string[]; firing: string[]; crashes: { id: string; reason: string }[] };
    answer: Advance;
  };
  fire: { ask: { root: string; loop: string; env: Record<string, string> }; answer: null };
  /** Checks one tree that is due and not among `tried`. */
  check: { ask: { root: string; tried: string[] }; answer: AutoCheck };
  describe: { ask: Checkout[]; answer: CheckoutFacts[] };
  /** These three find what needs the user outside the room of `root`. */
  agents: { ask: { root: string }; answer: Sighting & { rooms: Place[]; hosts: string[] } };
  trees: { ask: { root: string }; answer: Sighting & { gitFolders: string[] } };
  host: { ask: { host: string }; answer: Sighting };
  /** These answer null for a tree that has gone already. */
  reclaim: { ask: TreeSpec; answer: Verdict | null };
  recheck: { ask: TreeSpec; answer: TreeFacts | null };
  /** Removes the tree only if `facts` still hold. */
  discard: { ask: TreeSpec & { facts: TreeFacts | undefined }; answer: Verdict | null };
}

export class GitWorker {
  readonly #argv: [program: string, ...args: string[]];

  /** The job's name is added to `argv`. What it is asked goes to stdin, and its answer comes on stdout, both as JSON. */
  constructor(argv: [program: string, ...args: string[]]) {
    this.#argv = argv;
  }

  async run<J extends keyof Jobs>(
    job: J,
    ask: Jobs[J]["ask"],
    launchEnv: Record<string, string> = {},
    signal?: AbortSignal,
  ): Promise<Jobs[J]["answer"]> {
    requireUnmoved(this.#argv);
    const [program, ...args] = this.#argv;
    // Not execa, which the server would have to load before its first pane.
    // In a session of its own, so that stopping the server does not cut a removal short.
    const child = spawn(program, [...args, job], {
      cwd: "/",
      detached: true,
      signal,
      env: outsideAnyPane({ ...process.env, ...launchEnv }),
      stdio: stdioWithoutPanes(["pipe", "pipe", "pipe"] as const),
    }) as ChildProcessWithoutNullStreams;
    // Out of descriptors, a child has no streams, and says why in an event.
    await once(child, "spawn");
    child.stdin.on("error", () => {}).end(JSON.stringify(ask));
    const [answer, complaint, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    if (exitCode !== 0) throw new Error(complaint.trim() || `the room's worker ended with ${exitCode}`);
    return JSON.parse(answer);
  }
}
