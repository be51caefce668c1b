// Tells when an agent that has reported nothing has finished starting. What is typed before then is often discarded.
import { processTable } from "../../base/process-table/index.ts";

/** How long an agent may stay blank and still, or draw without a pause, before it counts as started. */
const GRACE_MS = 3000;
const LONGEST_START_MS = 120_000;
/** A program that is loading takes at least this share of a processor, even on a busy machine. */
const LOADING_SHARE = 0.05;
const SHORTEST_SAMPLE_MS = 500;

export interface StartupSigns {
  isBlank: boolean;
  isQuiet: boolean;
}

export class Startup {
  readonly #leader: number;
  readonly #idlesWhileBlank: boolean;
  readonly #begunAt = performance.now();
  #drewAt: number | undefined;
  #sample = { at: this.#begunAt, cpuMs: 0, isLoading: true };

  constructor(leader: number, idlesWhileBlank: boolean) {
    this.#leader = leader;
    this.#idlesWhileBlank = idlesWhileBlank;
  }

  isOver({ isBlank, isQuiet }: StartupSigns): boolean {
    const now = performance.now();
    if (now - this.#begunAt > LONGEST_START_MS) return true;
    if (isBlank) return !this.#idlesWhileBlank && now - this.#begunAt >= GRACE_MS && !this.#isLoading(now);
    this.#drewAt ??= now;
    return isQuiet ? !this.#isLoading(now) : now - this.#drewAt >= GRACE_MS;
  }

  #isLoading(now: number): boolean {
    const last = this.#sample;
    if (now - last.at < SHORTEST_SAMPLE_MS) return last.isLoading;
    const family = processTable
      .all()
      .filter(({ group, session }) => group === this.#leader || session === this.#leader);
    const cpuMs = family.reduce((total, member) => total + member.cpuMs, 0);
    this.#sample = { at: now, cpuMs, isLoading: cpuMs - last.cpuMs > LOADING_SHARE * (now - last.at) };
    return this.#sample.isLoading;
  }
}
