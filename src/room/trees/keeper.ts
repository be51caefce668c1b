// Holds a tree for each of its panes, and runs the reclaim check when the last one has closed.
import { messageOf } from "../../base/errors.ts";
import { holdTree, PLAIN_PANE } from "../../worktree/tree/holders.ts";
import type { TreeSpec } from "../protocol.ts";
import { launch } from "../server/launch.ts";
import { logError } from "../server/log.ts";
import type { Pane } from "../server/pane.ts";
import type { Room } from "../server/room.ts";
import type { Viewer } from "../view/viewer.ts";
import { runErrand, type Verdict } from "./errand.ts";
import { type Answer, type Question, Questions } from "./questions.ts";

/** A client, and how much its user had typed when they closed a pane. */
interface Asker {
  viewer: Viewer;
  strokes: number;
}

export class TreeKeeper {
  readonly #room: Room;
  readonly #holds = new Map<Pane, () => void>();
  readonly questions = new Questions(({ tree }) => {
    this.#room.tell([`rimz: worktree ${tree.name} has changed, so the question about it is withdrawn`]);
    this.#room.arrange();
  });

  constructor(room: Room) {
    this.#room = room;
  }

  holdFor(pane: Pane): void {
    const { tree } = pane;
    if (!tree) return;
    this.questions.withdraw((question) => question.tree.adminDir === tree.adminDir);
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
  async release(pane: Pane, then: "check-tree" | "keep-tree", asker: Asker | undefined): Promise<string[]> {
    this.#holds.delete(pane);
    const { tree } = pane;
    if (!tree?.reclaim || then === "keep-tree" || this.#isHeld(tree)) return [];

    const verdict = await this.#report(tree, runErrand("reclaim", tree, pane.spec.env));
    // A user who has gone on typing would answer by accident.
    const isWaiting = asker && this.#room.viewers.has(asker.viewer) && asker.viewer.strokes === asker.strokes;
    if (verdict?.isOpen && isWaiting && !this.#isHeld(tree))
      this.questions.ask({ tree, verdict, pane, viewer: asker.viewer });
    else if (verdict) this.#room.tell(verdict.lines);
    return verdict?.lines ?? [];
  }

  answer(question: Question, answer: Answer): void {
    const { tree, verdict, pane, viewer } = question;
    const room = this.#room;
    this.questions.withdraw((other) => other === question);
    if (answer === "keep") room.tell(verdict.lines);
    if (answer === "remove") {
      void room.track(async () => {
        const result = await this.#report(tree, runErrand("discard", { ...tree, facts: verdict.facts }, pane.spec.env));
        if (result) room.tell(result.lines);
      });
    }
    if (answer === "shell") {
      const cell = { ...pane.shellSpec, cwd: tree.path };
      launch(room, { channel: pane.channel, tree, layout: { type: "cell", cell }, focus: true }, viewer);
    }
    room.arrange();
  }

  async #report(tree: TreeSpec, errand: Promise<Verdict | null>): Promise<Verdict | null> {
    const verdict = await errand.catch((error: unknown): Verdict => {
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
