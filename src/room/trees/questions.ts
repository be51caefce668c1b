// What to do with a tree that the reclaim check kept, asked of the one client whose user closed its last pane.
import { isDeepStrictEqual } from "node:util";
import { logError } from "../log.ts";
import type { Pane } from "../model/pane.ts";
import type { Viewer } from "../model/viewer.ts";
import type { TreeSpec } from "../protocol.ts";
import type { GitWorker, Verdict } from "./git-worker.ts";

export type Answer = "keep" | "remove" | "shell" | "land";

/** The first is the default. Landing is offered where only unlanded commits keep the tree. */
export function answersTo({ verdict }: Question): Answer[] {
  const isReady = verdict.keeps.every(({ reason }) => reason === "unlanded");
  return ["keep", "remove", "shell", ...(isReady ? ["land" as const] : [])];
}

export interface Question {
  tree: TreeSpec;
  verdict: Verdict;
  /** The tree's last. */
  pane: Pane;
  viewer: Viewer;
}

const RECHECK_MS = 1000;
/** A pause this many times as long as the last look keeps a large tree from costing much. */
const REST_FACTOR = 4;

export class Questions {
  readonly #open = new Set<Question>();
  readonly #worker: GitWorker;
  readonly #onOutdated: (question: Question) => void;

  constructor(worker: GitWorker, onOutdated: (question: Question) => void) {
    this.#worker = worker;
    this.#onOutdated = onOutdated;
  }

  firstFor(viewer: Viewer): Question | undefined {
    return [...this.#open].find((question) => question.viewer === viewer);
  }

  ask(question: Question): void {
    this.#open.add(question);
    this.#recheckAfter(RECHECK_MS, question);
  }

  withdraw(matches: (question: Question) => boolean): void {
    for (const question of this.#open) if (matches(question)) this.#open.delete(question);
  }

  #recheckAfter(waitMs: number, question: Question): void {
    setTimeout(() => void this.#recheck(question).catch(logError), waitMs).unref();
  }

  async #recheck(question: Question): Promise<void> {
    if (!this.#open.has(question)) return;
    const startedAt = performance.now();
    // A question that cannot be checked may be untrue as well.
    const facts = await this.#worker.run("recheck", question.tree, question.pane.spec.env).catch(logError);
    if (isDeepStrictEqual(facts, question.verdict.facts))
      this.#recheckAfter(Math.max(RECHECK_MS, REST_FACTOR * (performance.now() - startedAt)), question);
    else if (this.#open.delete(question)) this.#onOutdated(question);
  }
}
