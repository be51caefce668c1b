// What the sidebar says of the room's own channels, apart from their panes.
import { EventEmitter } from "node:events";
import type { Room } from "../model/room.ts";
import type { CheckoutFacts, GitWorker } from "./git-worker.ts";
import { Lookout } from "./lookout.ts";

/** Output is only a hint that files have changed, so it is followed up at leisure. */
const AFTER_OUTPUT_MS = 15_000;

export class ChannelFacts extends EventEmitter<{ change: [] }> {
  #known = new Map<string, CheckoutFacts>();
  readonly #lookout: Lookout;

  constructor(room: Pick<Room, "paths" | "events" | "panes" | "isWatched">, worker: GitWorker) {
    super();
    const lookout = (this.#lookout = new Lookout({ isWanted: () => room.isWatched, restFactor: 4 }, async () => {
      const checkouts = room.panes.map(({ channel, tree, spec }) => ({
        channel,
        folder: tree?.path ?? spec.cwd,
        root: tree?.repoRoot ?? room.paths.root,
      }));
      const facts = await worker.run("describe", [...new Map(checkouts.map((one) => [one.channel, one])).values()]);
      this.#known = new Map(facts.map((fact) => [fact.channel, fact]));
      this.emit("change");
      return facts.flatMap(({ gitFolders }) => gitFolders);
    }));
    for (const event of ["launched", "renamed", "attached"] as const) room.events.on(event, () => this.refresh());
    room.events.on("status", ({ tree, status }) => tree && status !== "working" && this.refresh());
    room.events.on("opened", (pane) => pane.on("output", () => lookout.lookWithin(AFTER_OUTPUT_MS)));
    room.events.on("detached", () => lookout.stopUnlessWanted());
  }

  of(channel: string): CheckoutFacts | undefined {
    return this.#known.get(channel);
  }

  refresh(): void {
    this.#lookout.lookWithin();
  }
}
