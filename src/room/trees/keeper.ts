// Holds a tree for each of its panes, and runs the reclaim check when the last one has closed.
import { messageOf } from "../../base/errors.ts";
import { shortPath } from "../../base/paths.ts";
import type { Keep } from "../../worktree/gate/reasons.ts";
import { holdTree } from "../../worktree/holders.ts";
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
  keeps: Keep[];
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
    const hold = (pid: number, label: string) => {
      const previous = this.#holds.get(pane);
      try {
        this.#holds.set(pane, holdTree(tree.adminDir, { pid, label }));
        previous?.();
      } catch (error) {
        // The tree may have been removed by force. If it is there, the pane's working directory still holds it.
        logError(error);
      }
    };
    this.#holds.set(pane, () => {});
    pane.on("spawn", () => hold(pane.pty?.pid ?? process.pid, pane.agent ? pane.address : "pane"));
    pane.on("restart", () => hold(process.pid, pane.address));
  }

  async release(pane: Pane, then: "check-tree" | "keep-tree"): Promise<string[]> {
    this.#holds.get(pane)?.();
    this.#holds.delete(pane);
    const { tree } = pane;
    if (!tree?.reclaim || then === "keep-tree" || this.#isHeld(tree)) return [];

    const verdict = await this.#run("reclaim", tree, pane);
    if (verdict.outcome !== "kept" || !verdict.isOpen || this.#room.viewers.size === 0 || this.#isHeld(tree)) {
      return this.#tell(receipt(tree, verdict, "removed clean worktree"));
    }
    this.#questions.push({ tree, keeps: verdict.keeps, pane });
    return [keptLine(tree, verdict.keeps)];
  }

  answer(question: Question, answer: Answer): void {
    const { tree, keeps, pane } = question;
    this.#questions = this.#questions.filter((other) => other !== question);
    if (answer === "shell") {
      const cell = { handle: "term", argv: pane.shell, shell: pane.shell, cwd: tree.path, env: pane.spec.env };
      launch(this.#room, { channel: pane.channel, tree, layout: { type: "cell", cell }, focus: true }, {});
    } else if (answer === "keep") this.#tell([keptLine(tree, keeps)]);
    else void this.#room.track(() => this.#discard(question));
    this.#room.arrange();
  }

  /** For when the last client leaves with questions open. */
  keepAll(): void {
    this.#questions = [];
  }

  async #discard({ tree, pane }: Question): Promise<void> {
    this.#tell(receipt(tree, await this.#run("discard", tree, pane), "removed worktree"));
  }

  async #run(errand: "reclaim" | "discard", tree: TreeSpec, pane: Pane): Promise<Verdict> {
    const verdict = await runErrand(errand, tree, pane.spec.env).catch((error: unknown): Verdict => ({
      outcome: "kept",
      keeps: [],
      isOpen: false,
      remarks: [`warning: ${messageOf(error)}`],
    }));
    const reasons = verdict.outcome === "kept" ? reasonsOf(verdict.keeps) : [];
    if (verdict.outcome !== "gone")
      this.#room.announce({ type: `tree.${verdict.outcome}`, name: tree.name, path: tree.path, reasons });
    return verdict;
  }

  #isHeld({ adminDir }: TreeSpec): boolean {
    return [...this.#holds.keys()].some(({ tree }) => tree?.adminDir === adminDir);
  }

  #tell(notices: string[]): string[] {
    if (notices.length > 0) this.#room.tell(notices);
    return notices;
  }
}

function receipt(tree: TreeSpec, verdict: Verdict, removed: string): string[] {
  if (verdict.outcome === "gone") return [];
  const heading =
    verdict.outcome === "kept" ? keptLine(tree, verdict.keeps) : `rimz: ${removed} ${shortPath(tree.path)}`;
  return [heading, ...verdict.remarks];
}

function keptLine({ path }: TreeSpec, keeps: Keep[]): string {
  return `rimz: worktree ${shortPath(path)} kept${keeps.length > 0 ? ` (${reasonsOf(keeps).join(", ")})` : ""}`;
}

function reasonsOf(keeps: Keep[]): string[] {
  return [...new Set(keeps.map(({ reason }) => reason))];
}
