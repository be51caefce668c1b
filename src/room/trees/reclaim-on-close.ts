// Holds a tree for each of its live panes, and runs the reclaim check when the last one has closed.
import { messageOf, RimzError } from "../../base/errors.ts";
import { holdTree } from "../../worktree/tree/holders.ts";
import { logError } from "../log.ts";
import type { Pane } from "../model/pane.ts";
import type { Departure, Room } from "../model/room.ts";
import type { TreeSpec } from "../protocol.ts";
import type { GitWorker, Verdict } from "./git-worker.ts";
import { type Answer, type Question, Questions } from "./questions.ts";

type ReclaimRoom = Pick<Room, "events" | "viewers" | "tell" | "announce" | "track" | "arrange">;

export class Reclaimer {
  readonly questions: Questions;
  readonly #room: ReclaimRoom;
  readonly #worker: GitWorker;
  readonly #openPane: (question: Question, answer: "shell" | "land") => void;
  /** A dead pane stays here, holding nothing, until its tree has been checked: its user may yet run it again. */
  readonly #holds = new Map<Pane, () => void>();

  constructor(room: ReclaimRoom, worker: GitWorker, openPane: (question: Question, answer: "shell" | "land") => void) {
    this.#room = room;
    this.#worker = worker;
    this.#openPane = openPane;
    this.questions = new Questions(worker, ({ tree }) => {
      room.tell([`rimz: tree ${tree.name} has changed, so the question about it is withdrawn`]);
      room.arrange();
    });
    room.events.on("opening", (pane) => this.#follow(pane));
    room.events.on("renamed", (panes) => panes.forEach((pane) => this.#hold(pane)));
    // A forced removal waits for the holder's record to go.
    room.events.on("closed", (pane) => this.#holds.get(pane)?.());
    room.events.on("gone", (pane, departure) => departure.report(this.#release(pane, departure)));
    room.events.on("detached", (viewer) => this.questions.withdraw((question) => question.viewer === viewer));
  }

  #follow(pane: Pane): void {
    if (!pane.tree) return;
    this.#holds.set(pane, () => {});
    pane.on("spawn", () => this.#hold(pane));
    pane.on("restart", () => this.#hold(pane));
    pane.on("emptied", () => this.#holds.get(pane)?.());
  }

  #hold(pane: Pane): void {
    const { tree, pty, address: label } = pane;
    if (!tree || pane.isDead) return;
    this.questions.withdraw((question) => question.tree.adminDir === tree.adminDir);
    const previous = this.#holds.get(pane);
    try {
      // Between two programs, the server holds it itself.
      const holder = pty ? { pid: pty.pid, label, kind: "pane" as const } : { pid: process.pid, label };
      this.#holds.set(pane, holdTree(tree.adminDir, holder));
      previous?.();
    } catch (error) {
      // The tree may have been removed by force. If it is there, the pane's working directory still holds it.
      logError(error);
    }
  }

  async #release(pane: Pane, { tree: then, asker }: Departure): Promise<string[]> {
    const { tree } = pane;
    if (!this.#holds.delete(pane) || !tree?.reclaim || then === "keep-tree") return [];
    const others = this.#panesIn(tree);
    if (others.some((other) => pane.isDead || !other.isDead)) return [];
    for (const dead of others) {
      this.#holds.get(dead)?.();
      this.#holds.delete(dead);
    }

    const verdict = await this.#report(tree, this.#worker.run("reclaim", tree, pane.spec.env));
    // A user who has gone on typing would answer by accident.
    const isWaiting = asker && this.#room.viewers.has(asker.viewer) && asker.viewer.strokes === asker.strokes;
    if (verdict?.isOpen && isWaiting && this.#panesIn(tree).length === 0)
      this.questions.ask({ tree, verdict, pane, viewer: asker.viewer });
    else if (verdict) this.#room.tell(verdict.lines);
    return verdict?.lines ?? [];
  }

  answer(question: Question, answer: Answer): void {
    const { tree, verdict, pane } = question;
    const room = this.#room;
    this.questions.withdraw((other) => other === question);
    if (answer === "keep") room.tell(verdict.lines);
    if (answer === "remove") {
      void room.track(async () => {
        const result = await this.#report(
          tree,
          this.#worker.run("discard", { ...tree, facts: verdict.facts }, pane.spec.env),
        );
        if (result) room.tell(result.lines);
      });
    }
    if (answer === "shell" || answer === "land") this.#openPane(question, answer);
    room.arrange();
  }

  async #report(tree: TreeSpec, job: Promise<Verdict | null>): Promise<Verdict | null> {
    const verdict = await job.catch((error: unknown): Verdict => {
      const fix = error instanceof RimzError ? `; ${error.hint}` : "";
      return {
        outcome: "kept",
        keeps: [],
        isOpen: false,
        lines: [`rimz: tree ${tree.path} kept: ${messageOf(error)}${fix}`],
      };
    });
    if (!verdict) return null;
    const reasons = [...new Set(verdict.keeps.map(({ reason }) => reason))];
    this.#room.announce({ type: `tree.${verdict.outcome}`, name: tree.name, path: tree.path, reasons });
    return verdict;
  }

  #panesIn({ adminDir }: TreeSpec): Pane[] {
    return [...this.#holds.keys()].filter(({ tree }) => tree?.adminDir === adminDir);
  }
}
