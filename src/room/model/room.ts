import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { messageOf, RimzError } from "../../base/errors.ts";
import { endProcessTree } from "../../base/processes.ts";
import { roomTable } from "../../config/tables/room.ts";
import { without } from "../../layout/rearrange.ts";
import type { Rect } from "../../layout/tile.ts";
import { ROOM_TAG } from "../environment.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../limits.ts";
import { log, logError } from "../log.ts";
import type { RoomPaths } from "../paths.ts";
import { type Caller, type PaneInfo, type RoomEvent, type Size, TASK_MEMBER } from "../protocol.ts";
import type { Pane, TerminalColors } from "./pane.ts";
import { TabRecorder } from "./tab-recorder.ts";
import type { SidebarChoice, Tab } from "./tab.ts";
import type { Viewer } from "./viewer.ts";

/** A machine that is going down signals its processes in any order, so the server's turn may come after a pane's. */
const SHUTDOWN_GRACE_MS = 2000;

const { SIGHUP, SIGKILL, SIGTERM } = constants.signals;

/** Ctrl-C and a crash do not count: after either, the user wants an agent's last words and a shell. */
export function wasKilled(exitCode: number | undefined): boolean {
  return [SIGHUP, SIGKILL, SIGTERM].some((signal) => exitCode === 128 + signal);
}

/** A task's tab is shown to nobody unasked, while there is any other. */
const takesKeys = ({ panes }: Tab) => panes.some(({ member }) => member !== TASK_MEMBER);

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

/** What a listener is told of a pane that is gone for good. */
export interface Departure {
  tree: "check-tree" | "keep-tree";
  /** The client that closed it, and how much its user had typed by then. */
  asker: { viewer: Viewer; strokes: number } | undefined;
  /** The closing lasts until these lines have come, and returns them. */
  report(lines: Promise<string[]>): void;
}

interface RoomEvents {
  /** The pane's first program is about to start. */
  opening: [Pane];
  opened: [Pane];
  /** A launch or a split is complete, even one that found every member running. */
  launched: [];
  /** `needsUser` if the agent is blocked, or has just finished its work. */
  status: [pane: Pane, needsUser: boolean];
  /** The pane's processes have ended. */
  closed: [Pane];
  /** Follows `closed`, after a grace if the pane was killed. */
  gone: [Pane, Departure];
  /** No pane answers to this one's address any more, and the room goes on. */
  vacated: [Pane];
  /** These panes' tree has another name, and they may have left the channel `from`. */
  renamed: [panes: Pane[], from: string];
  attached: [Viewer];
  detached: [Viewer];
  /** Tabs, sizes or the focus may have changed, or a chore has ended. */
  arranged: [];
  notice: [lines: string[]];
  /** For the protocol's subscribers. */
  announcement: [RoomEvent];
  stopping: [];
}

/** The tabs and panes of one server, and who looks at them. It knows nothing of those who listen to `events`. */
export class Room {
  readonly paths: RoomPaths;
  readonly tag = randomUUID();
  readonly events = new EventEmitter<RoomEvents>();
  readonly tabs: Tab[] = [];
  /** The attached clients, the one that was used last at the end. */
  readonly viewers = new Set<Viewer>();
  readonly recorder: TabRecorder;
  settings = v.parse(roomTable, {});
  /** The size for a new tab: that of the client that was seen last. */
  size: Size = { columns: 200, rows: 50 };
  /** Set by a key, and then stronger than the settings. */
  sidebar: SidebarChoice | undefined;
  colors: TerminalColors = {};
  stopping: Promise<void> | undefined;
  willRestart = false;
  /** The tab that the next client to attach sees. */
  #front: Tab | undefined;
  readonly #chores = new Set<Promise<unknown>>();

  constructor(paths: RoomPaths) {
    this.paths = paths;
    this.recorder = new TabRecorder(paths.folder);
  }

  get panes(): Pane[] {
    return this.tabs.flatMap((tab) => tab.panes);
  }

  /** Whether any client shows more than one pane alone. */
  get isWatched(): boolean {
    return [...this.viewers].some(({ alone }) => !alone);
  }

  tabOf(pane: Pane): Tab {
    const tab = this.tabs.find((tab) => tab.panes.includes(pane));
    if (tab) return tab;
    throw new RimzError("NOT_FOUND", `${pane.address} has closed`, "`rimz pane list` shows the panes");
  }

  attach(viewer: Viewer, pane: Pane | undefined): void {
    this.viewers.add(viewer);
    if (!viewer.alone) this.size = viewer.size;
    this.events.emit("attached", viewer);
    this.announce({ type: "client.attached", clients: this.viewers.size });
    const shown = pane ?? (this.#front ?? this.tabs.find(takesKeys) ?? this.tabs[0])?.focused;
    if (shown && !viewer.alone) this.show(shown, viewer);
    else this.arrange();
  }

  detach(viewer: Viewer): void {
    this.viewers.delete(viewer);
    this.announce({ type: "client.detached", clients: this.viewers.size });
    this.events.emit("detached", viewer);
    this.arrange();
  }

  /** The client that a request most likely comes from: the latest to look at the caller's pane, or the latest of all. */
  viewerFor({ pane: id }: Caller, viewers = [...this.viewers]): Viewer | undefined {
    const sees = ({ tab, alone, popup }: Viewer) =>
      [alone, popup, ...(tab?.panes ?? [])].some((pane) => pane && pane.id === id);
    return viewers.findLast(sees) ?? viewers.at(-1);
  }

  /** The client whose user entered the caller's command at a shell, and has neither typed on nor looked away since. */
  viewerWhoAsked({ pane: id }: Caller): Viewer | undefined {
    const pane = this.panes.find((pane) => pane.id === id);
    if (!pane) return [...this.viewers].find(({ popup }) => popup && popup.id === id);
    const viewer = !pane.agent && pane.typist?.hasEntered ? this.viewerTypingIn(pane) : undefined;
    return viewer?.alone ? undefined : viewer;
  }

  viewerTypingIn(pane: Pane): Viewer | undefined {
    return [...this.viewers].find((viewer) => viewer === pane.typist?.viewer && viewer.focused === pane);
  }

  /** Starts panes that have just been put in a tab. If one cannot start, none stays. */
  start(tab: Tab, panes: Pane[]): void {
    this.arrange();
    try {
      for (const pane of panes) {
        this.events.emit("opening", pane);
        pane.start();
        this.events.emit("opened", pane);
        log(`opened ${pane.address} as ${pane.id}`);
      }
    } catch (error) {
      for (const pane of panes) void this.close(pane, { tree: "keep-tree" });
      if (error instanceof RimzError) throw error;
      throw new RimzError("ERROR", `cannot open a pane: ${messageOf(error)}`, "close some panes, or raise `ulimit -n`");
    }
    if (panes.length > 0) this.recorder.noteOpened(tab);
    this.events.emit("launched");
  }

  show(pane: Pane, viewer: Viewer | undefined): void {
    this.#front = this.tabOf(pane);
    this.#front.focus(pane);
    if (viewer) viewer.tab = this.#front;
    if (viewer) this.#front.isAwaited = false;
    this.arrange();
  }

  isLookedAt(tab: Tab): boolean {
    return tab.isAwaited || [...this.viewers].some((viewer) => viewer.looksAt(tab));
  }

  /** Keeps the pane of a command that has ended. To a resume it is as good as closed. */
  keepDead(pane: Pane, exitCode: number): void {
    const tab = this.tabOf(pane);
    const countAsEnded = () => pane.isDead && !this.stopping && this.recorder.noteEnded(tab, pane, null);
    if (wasKilled(exitCode)) this.recorder.noteKilled(tab, pane);
    pane.remain(exitCode);
    if (wasKilled(exitCode)) setTimeout(countAsEnded, SHUTDOWN_GRACE_MS);
    else countAsEnded();
    this.arrange();
  }

  async restart(pane: Pane, argv?: string[]): Promise<void> {
    const { isDead } = pane;
    const restarted = pane.restart(argv);
    if (isDead) this.recorder.noteOpened(this.tabOf(pane));
    await restarted;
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
      if (!this.panes.some(({ address }) => address === pane.address)) this.events.emit("vacated", pane);
    };
    if (cause === "killed" && !pane.isDead) this.recorder.noteKilled(tab, pane);
    this.#remove(tab, pane);
    const closed = this.track(async () => {
      await pane.close(reach);
      this.events.emit("closed", pane);
      log(`closed ${pane.address}`);
      this.announce({ type: "pane.closed", pane: pane.id, handle: pane.handle, channel: pane.channel });
      if (cause === "killed") await delay(SHUTDOWN_GRACE_MS).then(countAsEnded);
      const reports: Promise<string[]>[] = [];
      const report = (lines: Promise<string[]>) => void reports.push(lines);
      this.events.emit("gone", pane, { tree: this.stopping ? "keep-tree" : tree, asker, report });
      return (await Promise.all(reports)).flat();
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

  /** Fits each tab to the smallest client that looks at it, and redraws. Call it after any change of shape or view. */
  arrange(): void {
    if (this.stopping) return;
    const dead = this.tabs.find((tab) => tab.panes.every(({ isDead }) => isDead) && !this.isLookedAt(tab))?.focused;
    // Closing arranges again.
    if (dead) return void this.close(dead, { cause: wasKilled(dead.exitCode) ? "killed" : "exited", reach: "session" });
    this.recorder.noteRearranged();
    for (const tab of this.tabs) {
      const sizes = [...this.viewers].filter((viewer) => viewer.tab === tab).map(({ size }) => size);
      const least = (side: keyof Size) => Math.min(...sizes.map((size) => size[side]));
      if (sizes.length > 0) tab.size = { columns: least("columns"), rows: least("rows") };
      tab.arrange(this.sidebar ?? (this.settings.sidebar ? "if-it-fits" : "hidden"), (pane, rect, isTiled) =>
        this.#fit(pane, rect, isTiled && sizes.length > 0),
      );
    }
    this.events.emit("arranged");
  }

  /** A pane that a client shows alone has that client's size, or less if its tab is on show too. */
  #fit(pane: Pane, rect: Rect, isOnShow: boolean): Rect {
    const sizes = [...this.viewers].filter(({ alone }) => alone === pane).map(({ size }) => size);
    if (sizes.length === 0) return rect;
    sizes.push(isOnShow ? { columns: rect.width, rows: rect.height } : { columns: MAX_COLUMNS, rows: MAX_ROWS });
    const least = (side: keyof Size) => Math.min(...sizes.map((size) => size[side]));
    return { ...rect, width: least("columns"), height: least("rows") };
  }

  /** Remembers the colours of the user's terminal, for programs that ask in order to choose a theme. */
  setColors(colors: TerminalColors): void {
    this.colors = colors;
    for (const pane of this.panes) pane.emulator.setColors(colors);
  }

  /** Shows a notice in every client now, and again on its terminal when it leaves. */
  tell(lines: string[]): void {
    log(lines[0] ?? "");
    this.events.emit("notice", lines);
  }

  announce(event: RoomEvent): void {
    this.events.emit("announcement", event);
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
      exitCode: pane.exitCode ?? null,
      since: new Date(pane.statusSince).toISOString(),
      rect,
      title: pane.emulator.title,
      tab: this.tabs.indexOf(tab) + 1,
      tabId: tab.id,
      key: tab.key ?? null,
      member: pane.member ?? null,
      focused: tab.focused === pane,
      agent: spec.agent
        ? {
            kind: spec.agent.kind,
            team: spec.agent.team ?? null,
            role: spec.agent.role ?? null,
            leads: spec.agent.leads,
          }
        : null,
      tree: tree ? { name: tree.name, path: tree.path } : null,
    };
  }

  /** Ends every pane and reclaims nothing. */
  stop(): Promise<void> {
    return (this.stopping ??= Promise.resolve().then(async () => {
      this.recorder.finish();
      this.announce({ type: "server.stopping" });
      this.events.emit("stopping");
      // One sweep ends nearly everything, far sooner than a search for each pane would.
      await endProcessTree(process.pid, { tag: `${ROOM_TAG}=${this.tag}`, firstSignal: "SIGHUP" });
      await Promise.allSettled(this.panes.map((pane) => this.close(pane, { reach: "session" })));
    }));
  }

  get isEmpty(): boolean {
    return this.tabs.length === 0 && this.#chores.size === 0;
  }

  #remove(tab: Tab, pane: Pane): void {
    const rest = without(tab.layout, pane);
    if (rest) return tab.rearrange(rest);
    const at = this.tabs.indexOf(tab);
    this.tabs.splice(at, 1);
    const next = this.tabs.slice(0, at).findLast(takesKeys) ?? this.tabs.find(takesKeys) ?? this.tabs[0];
    if (this.#front === tab) this.#front = next;
    for (const viewer of this.viewers) if (viewer.tab === tab) viewer.tab = next;
  }
}
