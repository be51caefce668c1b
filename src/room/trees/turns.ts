// Tells the worker when an agent's turn starts and ends, so that it takes a checkpoint.
import { messageOf } from "../../base/errors.ts";
import type { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { GitWorker, Jobs } from "./git-worker.ts";

/** An agent that has shown no work for this long has had a turn too short to notice, or none. */
const NO_WORK_MS = 3000;
/** A filter that hangs must not keep messages from an agent for ever. */
const PATIENCE_MS = 120_000;
/** More than a checkpoint keeps. */
const PROMPT_SENT = 4096;

interface Turn {
  /** `asked` is between a prompt and the first sign of work. */
  phase: "none" | "asked" | "working";
  /** Ends when the checkpoints that were asked for so far are taken, or have failed. */
  taken: Promise<void>;
  timer?: NodeJS.Timeout;
  lastFailure?: string;
}

/** A question is part of a turn. */
const isAtWork = ({ agent }: Pane) => agent?.status === "working" || agent?.status === "blocked";

export class TurnCheckpoints {
  readonly #room: Pick<Room, "events" | "tell">;
  readonly #worker: GitWorker;
  readonly #turns = new WeakMap<Pane, Turn>();
  readonly #stopping = new AbortController();

  constructor(room: Pick<Room, "events" | "tell">, worker: GitWorker) {
    this.#room = room;
    this.#worker = worker;
    room.events.on("stopping", () => this.#stopping.abort());
    room.events.on("opening", (pane) => pane.tree && pane.spec.agent && this.#follow(pane));
  }

  /** Returns once the tree is saved as it is before `prompt`. What reaches an agent at work joins its turn. */
  async start(pane: Pane, prompt: string): Promise<void> {
    const turn = this.#turns.get(pane);
    if (turn && !isAtWork(pane)) {
      this.#end(pane, turn);
      turn.phase = "asked";
      const taken = this.#take(pane, turn, { edge: "start", prompt: prompt.slice(0, PROMPT_SENT) });
      await taken;
      if (turn.taken === taken) turn.timer = setTimeout(() => this.#end(pane, turn), NO_WORK_MS).unref();
    }
    await turn?.taken;
  }

  /** Returns once the turn of an agent that has come to rest is saved. */
  async finish(pane: Pane): Promise<void> {
    const turn = this.#turns.get(pane);
    if (turn) this.#end(pane, turn);
    await turn?.taken;
  }

  #follow(pane: Pane): void {
    const turn: Turn = { phase: "none", taken: Promise.resolve() };
    this.#turns.set(pane, turn);
    pane.on("spawn", () => {
      const input = pane.agentInput;
      if (!input) return;
      // A launch with a prompt has taken the first checkpoint itself, before its agent could run.
      turn.phase = "working";
      input.on("enter", () => {
        const { draft } = input;
        if (draft) void this.start(pane, draft);
      });
    });
    pane.on("change", () => {
      if (isAtWork(pane)) {
        if (turn.phase === "none") void this.#take(pane, turn, { edge: "start" });
        turn.phase = "working";
      } else if (turn.phase === "working") this.#end(pane, turn);
    });
  }

  #end(pane: Pane, turn: Turn): void {
    clearTimeout(turn.timer);
    if (turn.phase === "none" || isAtWork(pane)) return;
    turn.phase = "none";
    // A closed pane's tree is about to be reclaimed, which saves all of it.
    if (!pane.closed) void this.#take(pane, turn, { edge: "end" });
  }

  #take(pane: Pane, turn: Turn, edge: Omit<Jobs["checkpoint"]["ask"], "tree" | "agent">): Promise<void> {
    const stopping = this.#stopping.signal;
    return (turn.taken = turn.taken.then(async () => {
      const { tree, handle, spec } = pane;
      if (!tree || stopping.aborted) return;
      const late = AbortSignal.timeout(PATIENCE_MS);
      try {
        await this.#worker.run(
          "checkpoint",
          { tree, agent: handle, ...edge },
          spec.env,
          AbortSignal.any([stopping, late]),
        );
      } catch (error) {
        const failure = late.aborted ? "it took too long" : messageOf(error);
        if (stopping.aborted || pane.closed || failure === turn.lastFailure) return;
        turn.lastFailure = failure;
        this.#room.tell([`rimz: the turn of ${pane.address} got no checkpoint: ${failure}`]);
      }
    }));
  }
}
