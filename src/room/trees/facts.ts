// The sidebar's branch and landing state. They are fetched only while a client is attached, and only after something
// happened that could have changed them.
import { EventEmitter } from "node:events";
import type { FSWatcher } from "node:fs";
import { logError } from "../log.ts";
import type { Room } from "../model/room.ts";
import { watchQuietly } from "../watch.ts";
import type { CheckoutFacts, GitWorker } from "./git-worker.ts";

/** Lets a burst of changes end, and a launch draw its first frames, before git starts. */
const AFTER_BURST_MS = 400;
/** Output is only a hint that files have changed, so it is followed up at leisure. */
const AFTER_OUTPUT_MS = 15_000;
/** A pause this many times as long as the last look keeps a large repository from costing much. */
const REST_FACTOR = 4;

/** Locks and the index are left out: looking at a tree can touch them. */
const UNTELLING = /(\.lock|^index|^rimz.*)$/;

type FactsRoom = Pick<Room, "paths" | "events" | "panes" | "viewers">;

export class ChannelFacts extends EventEmitter<{ change: [] }> {
  readonly #room: FactsRoom;
  readonly #worker: GitWorker;
  #known = new Map<string, CheckoutFacts>();
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  #timer: NodeJS.Timeout | undefined;
  #due: "soon" | "at-leisure" | undefined;
  #looking = false;
  #restUntil = 0;

  constructor(room: FactsRoom, worker: GitWorker) {
    super();
    this.#room = room;
    this.#worker = worker;
    room.events.on("launched", () => this.#refresh());
    room.events.on("renamed", () => this.#refresh());
    room.events.on("attached", () => this.#refresh());
    room.events.on("opened", (pane) => pane.on("output", () => this.#noteActivity()));
    room.events.on("detached", () => room.viewers.size > 0 || this.#rest());
  }

  of(channel: string): CheckoutFacts | undefined {
    return this.#known.get(channel);
  }

  #refresh(): void {
    if (this.#due !== "soon") this.#schedule("soon");
  }

  #noteActivity(): void {
    if (!this.#due) this.#schedule("at-leisure");
  }

  /** For when the last client has left. */
  #rest(): void {
    clearTimeout(this.#timer);
    this.#due = undefined;
    this.#watch(new Set());
  }

  #schedule(due: "soon" | "at-leisure"): void {
    if (this.#room.viewers.size === 0) return;
    this.#due = due;
    if (this.#looking) return;
    clearTimeout(this.#timer);
    const wait = Math.max(due === "soon" ? AFTER_BURST_MS : AFTER_OUTPUT_MS, this.#restUntil - performance.now());
    this.#timer = setTimeout(() => void this.#look(), wait);
  }

  async #look(): Promise<void> {
    const folders = new Map(this.#room.panes.map(({ channel, tree, spec }) => [channel, tree?.path ?? spec.cwd]));
    const startedAt = performance.now();
    this.#due = undefined;
    this.#looking = true;
    try {
      const checkouts = [...folders].map(([channel, folder]) => ({ channel, folder }));
      const facts = await this.#worker.run("describe", { root: this.#room.paths.root, checkouts });
      this.#known = new Map(facts.map((fact) => [fact.channel, fact]));
      if (this.#room.viewers.size > 0) this.#watch(new Set(facts.flatMap(({ gitFolders }) => gitFolders)));
      this.emit("change");
    } catch (error) {
      logError(error);
    }
    this.#looking = false;
    this.#restUntil = performance.now() + REST_FACTOR * (performance.now() - startedAt);
    if (this.#due) this.#schedule(this.#due);
  }

  #watch(folders: Set<string>): void {
    for (const [folder, watcher] of this.#watchers) {
      if (folders.delete(folder)) continue;
      watcher?.close();
      this.#watchers.delete(folder);
    }
    for (const folder of folders) {
      this.#watchers.set(
        folder,
        watchQuietly(folder, (name) => UNTELLING.test(name) || this.#refresh()),
      );
    }
  }
}
