// When the sidebar's facts are fetched: after something has happened that could have changed them, and never too often.
import type { FSWatcher } from "node:fs";
import { logError } from "../log.ts";
import { watchQuietly } from "../watch.ts";

/** Lets a burst of changes end, and a launch draw its first frames, before git starts. */
export const AFTER_BURST_MS = 400;

/** Looking at a tree can touch locks, the index and most files of rimz's, though not those that give it a stage. */
const UNTELLING = /(\.lock|^index|^rimz(?!-(review|pull-request)\.json$).*)$/;

interface Manner {
  /** Nothing is fetched for a sidebar that nobody has. */
  isWanted: () => boolean;
  /** A pause this many times as long as the last look keeps a large repository from costing much. */
  restFactor: number;
}

export class Lookout {
  readonly #manner: Manner;
  readonly #look: () => Promise<string[] | void>;
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #isLooking = false;
  #restUntil = 0;

  /** `look` returns the git folders in which a change calls for another. */
  constructor(manner: Manner, look: () => Promise<string[] | void>) {
    this.#manner = manner;
    this.#look = look;
  }

  lookWithin(ms = AFTER_BURST_MS): void {
    if (performance.now() + ms >= this.#dueAt || !this.#manner.isWanted()) return;
    this.#dueAt = performance.now() + ms;
    this.#schedule();
  }

  stopUnlessWanted(): void {
    if (this.#manner.isWanted()) return;
    clearTimeout(this.#timer);
    [this.#dueAt, this.#restUntil] = [Infinity, 0];
    this.#watch([]);
  }

  #schedule(): void {
    if (this.#isLooking || this.#dueAt === Infinity) return;
    clearTimeout(this.#timer);
    const wait = Math.max(this.#dueAt, this.#restUntil, performance.now()) - performance.now();
    this.#timer = setTimeout(() => void this.#run(), Math.max(0, wait));
  }

  async #run(): Promise<void> {
    const startedAt = performance.now();
    [this.#dueAt, this.#isLooking] = [Infinity, true];
    const folders = await this.#look().catch(logError);
    if (folders && this.#manner.isWanted()) this.#watch(folders);
    this.#isLooking = false;
    this.#restUntil = performance.now() + this.#manner.restFactor * (performance.now() - startedAt);
    this.#schedule();
  }

  #watch(wanted: string[]): void {
    const folders = new Set(wanted);
    for (const [folder, watcher] of this.#watchers) {
      if (folders.delete(folder)) continue;
      watcher?.close();
      this.#watchers.delete(folder);
    }
    for (const folder of folders) {
      this.#watchers.set(
        folder,
        watchQuietly(folder, (name) => UNTELLING.test(name) || this.lookWithin()),
      );
    }
  }
}
