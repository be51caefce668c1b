// Holds a tree for each of its panes, and runs the reclaim check when the last one has closed.
import { messageOf } from "../../base/errors.ts";
import { holdTree, PLAIN_PANE } from "../../worktree/tree/holders.ts";
import type { TreeSpec } from "../protocol.ts";
import { launch } from "../server/launch.ts";
import { logError } from "../server/log.ts";
import type { Pane } from "../server/pane.ts";
import type { Room } from "../server/room.ts";
import { runErrand, type Verdict } from "./errand.ts";

export const ANSWERS = ["keep", "remove", "shell"] as const;
export type Answer = (typeof ANSWERS)[number];

/** What to do with a tree that the check kept. `pane` was its last. */
export interface Question {
  tree: TreeSpec;
  verdict: Verdict;
  pane: Pane;
}

export class TreeKeeper {
  readonly #room: Room;
  readonly #holds = new Map<Pane, () => void>();
  #questions: Question[] = [];

  constructor(room: Room) {
    this.#room = room;
  }

  /** The question that attached clients show. */
  get question(): Question | undefined {
    return this.#questions[0];
  }

  holdFor(pane: Pane): void {
    const { tree } = pane;
    if (!tree) return;
    this.#questions = this.#questions.filter((question) => question.tree.adminDir !== tree.adminDir);
    // Between two programs, the server holds it itself.
    const hold = (pid: number | undefined, label: string) => {
      const previous = this.#holds.get(pane);
      try {
        this.#holds.set(
          pane,
          holdTree(tree.adminDir, pid ? { pid, label, kind: "pane" } : { pid: process.pid, label }),
        );
        previous?.();
      } catch (error) {
        // The tree may have been removed by force. If it is there, the pane's working directory still holds it.
        logError(error);
      }
    };
    this.#holds.set(pane, () => {});
    pane.on("spawn", () => hold(pane.pty?.pid, pane.agent ? pane.address : PLAIN_PANE));
    pane.on("restart", () => hold(undefined, pane.address));
  }

  /** Deletes a closed pane's holder record, which a forced removal waits for. */
  dropRecord(pane: Pane): void {
    this.#holds.get(pane)?.();
  }

  /** Call it after `dropRecord`. */
  async release(pane: Pane, then: "check-tree" | "keep-tree"): Promise<string[]> {
    this.#holds.delete(pane);
    const { tree } = pane;
    if (!tree?.reclaim || then === "keep-tree" || this.#isHeld(tree)) return [];

    const verdict = await this.#run("reclaim", tree, pane);
    if (verdict?.isOpen && this.#room.viewers.size > 0 && !this.#isHeld(tree))
      this.#questions.push({ tree, verdict, pane });
    else if (verdict) this.#room.tell(verdict.lines);
    return verdict?.lines ?? [];
  }

  answer(question: Question, answer: Answer): void {
    const { tree, verdict, pane } = question;
    const room = this.#room;
    this.#questions = this.#questions.filter((other) => other !== question);
    if (answer === "keep") room.tell(verdict.lines);
    if (answer === "remove")
      void room.track(() => this.#run("discard", tree, pane).then((verdict) => verdict && room.tell(verdict.lines)));
    if (answer === "shell") {
      const cell = { ...pane.shellSpec, cwd: tree.path };
      launch(room, { channel: pane.channel, tree, layout: { type: "cell", cell }, focus: true }, {});
    }
    room.arrange();
  }

  /** For when the last client leaves with questions open. */
  keepAll(): void {
    this.#questions = [];
  }

  async #run(errand: "reclaim" | "discard", tree: TreeSpec, pane: Pane): Promise<Verdict | null> {
    const verdict = await runErrand(errand, tree, pane.spec.env).catch((error: unknown): Verdict => {
      return {
        outcome: "kept",
        keeps: [],
        isOpen: false,
        lines: [`rimz: worktree ${tree.path} kept: ${messageOf(error)}`],
      };
    });
    if (!verdict) return null;
    const reasons = [...new Set(verdict.keeps.map(({ reason }) => reason))];
    this.#room.announce({ type: `tree.${verdict.outcome}`, name: tree.name, path: tree.path, reasons });
    return verdict;
  }

  #isHeld({ adminDir }: TreeSpec): boolean {
    return [...this.#holds.keys()].some(({ tree }) => tree?.adminDir === adminDir);
  }
}
