import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { messageOf, RimzError } from "../../base/errors.ts";
import { endProcessTree } from "../../base/processes.ts";
import { roomTable } from "../../config/tables/room.ts";
import { without } from "../../layout/rearrange.ts";
import { ROOM_TAG } from "../environment.ts";
import { Post } from "../messages/post.ts";
import type { RoomPlace } from "../place.ts";
import type { Caller, PaneInfo, RoomEvent, Size } from "../protocol.ts";
import { ChannelFacts } from "../trees/facts.ts";
import { TreeKeeper } from "../trees/keeper.ts";
import type { Viewer } from "../view/viewer.ts";
import { log, logError } from "./log.ts";
import type { Pane } from "./pane.ts";
import type { Peer } from "./peer.ts";
import { supervise } from "./supervise.ts";
import { TabRecorder } from "./tab-recorder.ts";
import type { SidebarChoice, Tab } from "./tab.ts";

/** A program can fail between its launch and the attach that follows, and its user must still hear of it. */
const JUST_MISSED_MS = 500;
/** A machine that is going down signals its processes in any order, so the server's turn may come after a pane's. */
const SHUTDOWN_GRACE_MS = 2000;

interface Closing {
  /** `killed` means by a signal that the room did not send. */
  cause?: "asked" | "exited" | "killed";
  /** Shared by the panes that are asked to close in one go. */
  batch?: string;
  /** The client whose user brought it about, and who may be asked about the tree. */
  by?: Viewer | undefined;
  reach?: "everything" | "session";
  tree?: "check-tree" | "keep-tree";
}

/** Everything that one server owns. Clients only ask and watch. */
export class Room {
  readonly place: RoomPlace;
  readonly tag = randomUUID();
  readonly events = new EventEmitter<{ stopping: [] }>();
  readonly tabs: Tab[] = [];
  readonly peers = new Set<Peer>();
  /** The attached clients, the one that was used last at the end. */
  readonly viewers = new Set<Viewer>();
  readonly trees = new TreeKeeper(this);
  readonly facts = new ChannelFacts(this);
  readonly post: Post;
  readonly recorder: TabRecorder;
  settings = v.parse(roomTable, {});
  /** The size for a new tab: that of the client that was seen last. */
  size: Size = { columns: 200, rows: 50 };
  /** Set by a key, and then stronger than the settings. */
  sidebar: SidebarChoice | undefined;
  colors: { foreground?: string; background?: string } = {};
  stopping: Promise<void> | undefined;
  /** The tab that the next client to attach sees. */
  #front: Tab | undefined;
  #untold: { lines: string[]; at: number } | undefined;
  readonly #chores = new Set<Promise<unknown>>();

  constructor(place: RoomPlace) {
    this.place = place;
    this.post = new Post(this);
    this.recorder = new TabRecorder(place.folder);
  }

  get panes(): Pane[] {
    return this.tabs.flatMap((tab) => tab.panes);
  }

  tabOf(pane: Pane): Tab {
    const tab = this.tabs.find((tab) => tab.panes.includes(pane));
    if (tab) return tab;
    throw new RimzError("NOT_FOUND", `${pane.address} has closed`, "`rimz pane list` shows the panes");
  }

  admit(peer: Peer): void {
    this.peers.add(peer);
    peer.socket.once("close", () => {
      this.peers.delete(peer);
      peer.viewer?.detach("detached");
      this.#stopIfUnused();
    });
  }

  attach(viewer: Viewer, pane: Pane | undefined): void {
    this.viewers.add(viewer);
    this.size = viewer.size;
    if (this.#untold && performance.now() - this.#untold.at < JUST_MISSED_MS) viewer.tell(this.#untold.lines);
    this.#untold = undefined;
    this.announce({ type: "client.attached", clients: this.viewers.size });
    const shown = pane ?? (this.#front ?? this.tabs[0])?.focused;
    if (shown) this.show(shown, viewer);
    else this.arrange();
    this.facts.refresh();
  }

  /** Called by a viewer that has ended. */
  forget(viewer: Viewer): void {
    this.viewers.delete(viewer);
    this.announce({ type: "client.detached", clients: this.viewers.size });
    if (this.viewers.size === 0) this.facts.rest();
    this.trees.questions.withdraw((question) => question.viewer === viewer);
    this.arrange();
  }

  /** The client that a request most likely comes from: the latest to look at the caller's pane, or the latest of all. */
  viewerFor({ pane: id }: Caller): Viewer | undefined {
    const viewers = [...this.viewers];
    return viewers.findLast(({ tab }) => tab?.panes.some((pane) => pane.id === id)) ?? viewers.at(-1);
  }

  /** The client whose user entered the caller's command at a shell, and has neither typed on nor looked away since. */
  viewerWhoAsked({ pane: id }: Caller): Viewer | undefined {
    const pane = this.panes.find((pane) => pane.id === id);
    return pane && !pane.agent && pane.typist?.hasEntered ? this.viewerTypingIn(pane) : undefined;
  }

  viewerTypingIn(pane: Pane): Viewer | undefined {
    const viewer = pane.typist?.viewer;
    return viewer && this.viewers.has(viewer) && viewer.focused === pane ? viewer : undefined;
  }

  /** Starts panes that have just been put in a tab. If one cannot start, none stays. */
  start(tab: Tab, panes: Pane[]): void {
    this.arrange();
    try {
      for (const pane of panes) {
        this.trees.holdFor(pane);
        this.post.dropStaleFor(pane);
        pane.start();
        supervise(this, pane);
        log(`opened ${pane.address} as ${pane.id}`);
      }
    } catch (error) {
      for (const pane of panes) void this.close(pane, { tree: "keep-tree" });
      throw new RimzError("ERROR", `cannot open a pane: ${messageOf(error)}`, "close some panes, or raise `ulimit -n`");
    }
    if (panes.length > 0) this.recorder.noteOpened(tab);
    this.facts.refresh();
  }

  show(pane: Pane, viewer: Viewer | undefined): void {
    this.#front = this.tabOf(pane);
    this.#front.focus(pane);
    if (viewer) viewer.tab = this.#front;
    this.arrange();
  }

  /** Returns, with what there is to tell the user, once the processes have ended and the tree has been checked. */
  close(
    pane: Pane,
    { cause = "asked", batch = randomUUID(), by, reach = "everything", tree = "check-tree" }: Closing = {},
  ) {
    if (pane.closed) return Promise.resolve([]);
    const tab = this.tabOf(pane);
    const asker = by && { viewer: by, strokes: by.strokes };
    const countAsEnded = () => {
      if (this.stopping) return;
      this.recorder.noteEnded(tab, pane, cause === "asked" ? batch : null);
      if (!this.panes.some(({ address }) => address === pane.address)) this.post.dropFor(pane);
    };
    if (cause === "killed") this.recorder.noteKilled(tab, pane);
    this.#remove(tab, pane);
    const closed = this.track(async () => {
      await pane.close(reach);
      this.trees.dropRecord(pane);
      log(`closed ${pane.address}`);
      this.announce({ type: "pane.closed", pane: pane.id, handle: pane.handle, channel: pane.channel });
      if (cause === "killed") await delay(SHUTDOWN_GRACE_MS).then(countAsEnded);
      return this.trees.release(pane, this.stopping ? "keep-tree" : tree, asker);
    });
    if (cause !== "killed") countAsEnded();
    this.arrange();
    return closed;
  }

  /** Keeps the room, and its attached clients, until `work` is done. */
  track<T>(work: () => Promise<T>): Promise<T> {
    const chore = work();
    this.#chores.add(chore);
    void chore.catch(logError).finally(() => {
      this.#chores.delete(chore);
      this.arrange();
    });
    return chore;
  }

  /** Fits each tab to the smallest client that looks at it, and redraws. Call it after any change of shape. */
  arrange(): void {
    if (this.stopping) return;
    this.recorder.noteRearranged();
    for (const tab of this.tabs) {
      const sizes = [...this.viewers].filter((viewer) => viewer.tab === tab).map(({ size }) => size);
      const least = (side: keyof Size) => Math.min(...sizes.map((size) => size[side]));
      if (sizes.length > 0) tab.size = { columns: least("columns"), rows: least("rows") };
      tab.arrange(this.sidebar ?? (this.settings.sidebar ? "if-it-fits" : "hidden"));
    }
    for (const viewer of this.viewers) {
      if (this.#isEmpty && !this.trees.questions.firstFor(viewer)) viewer.detach("empty");
      else viewer.follow();
    }
    this.#stopIfUnused();
  }

  /** Remembers the colours of the user's terminal, for programs that ask in order to choose a theme. */
  setColors(colors: Room["colors"]): void {
    this.colors = colors;
    for (const pane of this.panes) pane.emulator.setColors(colors);
  }

  redraw(): void {
    for (const viewer of this.viewers) viewer.screen.invalidate();
  }

  /** Shows a notice in every client now, and again on its terminal when it leaves. */
  tell(lines: string[]): void {
    log(lines[0] ?? "");
    for (const viewer of this.viewers) viewer.tell(lines);
    if (this.viewers.size === 0) this.#untold = { lines, at: performance.now() };
  }

  announce(event: RoomEvent): void {
    for (const peer of this.peers)
      if (peer.subscribed) peer.notify("event", { ...event, time: new Date().toISOString() });
  }

  describe(pane: Pane): PaneInfo {
    const { id, handle, channel, status, reason, rect, tree, spec } = pane;
    const tab = this.tabOf(pane);
    return {
      id,
      handle,
      channel,
      cwd: spec.cwd,
      pid: pane.pty?.pid ?? 0,
      status,
      reason,
      rect,
      title: pane.emulator.title,
      tab: this.tabs.indexOf(tab) + 1,
      tabId: tab.id,
      key: tab.key ?? null,
      focused: tab.focused === pane,
      agent: spec.agent
        ? { kind: spec.agent.kind, team: spec.agent.team ?? null, role: spec.agent.role ?? null }
        : null,
      tree: tree ? { name: tree.name, path: tree.path } : null,
    };
  }

  #stopIfUnused(): void {
    if (this.#isEmpty && this.peers.size === 0) void this.stop();
  }

  /** Ends every pane and reclaims nothing. */
  stop(): Promise<void> {
    return (this.stopping ??= Promise.resolve().then(async () => {
      this.recorder.finish();
      this.events.emit("stopping");
      this.announce({ type: "server.stopping" });
      for (const viewer of this.viewers) viewer.detach("stopped");
      // One sweep ends nearly everything, far sooner than a search for each pane would.
      await endProcessTree(process.pid, { tag: `${ROOM_TAG}=${this.tag}`, firstSignal: "SIGHUP" });
      await Promise.allSettled(this.panes.map((pane) => this.close(pane, { reach: "session" })));
    }));
  }

  get #isEmpty(): boolean {
    return this.tabs.length === 0 && this.#chores.size === 0;
  }

  #remove(tab: Tab, pane: Pane): void {
    const rest = without(tab.layout, pane);
    if (rest) return tab.rearrange(rest);
    const at = this.tabs.indexOf(tab);
    this.tabs.splice(at, 1);
    const next = this.tabs[Math.max(0, at - 1)];
    if (this.#front === tab) this.#front = next;
    for (const viewer of this.viewers) if (viewer.tab === tab) viewer.tab = next;
  }
}
