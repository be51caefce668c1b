// Programs that run in a box over the tabs. They belong to the room, so that none ends because its client left.
import { once } from "node:events";
import { outsideAnyPane } from "../../base/paths.ts";
import { withLoginOf } from "../environment.ts";
import { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { Viewer } from "../model/viewer.ts";
import type { PaneSpec } from "../protocol.ts";
import { placeName } from "../trees/elsewhere.ts";
import type { Place } from "../trees/git-worker.ts";

export interface PopupRequest {
  title: string;
  channel: string;
  spec: PaneSpec;
  /** Whether its last screen is a result to read, even after its user has answered questions. */
  stays?: boolean;
  /** What it shows of another machine. */
  place?: Place;
}

export type PopupRoom = Pick<Room, "paths" | "tag" | "settings" | "colors" | "viewers" | "track" | "arrange">;

export class Popup extends Pane {
  readonly request: PopupRequest;

  constructor(request: PopupRequest, { paths, tag, settings, colors }: PopupRoom) {
    const origin = { spec: request.spec, channel: request.channel, tree: undefined, member: undefined };
    super("popup", origin, { root: paths.root, tag, scrollback: settings.scrollback, colors });
    this.request = request;
  }

  override get address(): string {
    return this.request.title;
  }
}

export class Popups {
  readonly all: Popup[] = [];
  readonly #room: PopupRoom;
  readonly #rimz: string[];
  readonly #onOpened: (popup: Popup) => void;

  /** `rimz` is the command line of the CLI. */
  constructor(room: PopupRoom, rimz: string[], onOpened: (popup: Popup) => void) {
    this.#room = room;
    this.#rimz = rimz;
    this.#onOpened = onOpened;
  }

  /** A rimz command, as if typed where `viewer` attached. A pane's environment would bring its agent's profile along. */
  rimzSpec(words: string[], viewer: Viewer): PaneSpec {
    const known = Object.entries(viewer.env).filter(([, value]) => value !== "");
    const env = outsideAnyPane({ ...process.env, ...Object.fromEntries(known) }) as Record<string, string>;
    return { handle: "popup", argv: [...this.#rimz, ...words], cwd: "/", env: withLoginOf(viewer.env, env) };
  }

  /** Shows the popup in which this command still runs, or else starts one. An earlier result may no longer be true. */
  open(request: PopupRequest, viewer: Viewer): void {
    const commandOf = ({ spec }: Pick<PopupRequest, "spec">) => JSON.stringify([spec.cwd, spec.argv]);
    const known = this.all.find((popup) => commandOf(popup) === commandOf(request));
    if (known && !known.isDead) return this.show(known, viewer);
    if (known) this.close(known);
    const popup = new Popup(request, this.#room);
    this.all.push(popup);
    this.show(popup, viewer);
    try {
      popup.start();
    } catch (error) {
      this.close(popup);
      throw error;
    }
    this.#onOpened(popup);
    popup.on("exit", (exitCode) => this.#noteExit(popup, exitCode));
    void this.#room.track(async () => {
      while (!popup.closed && !popup.isDead) await once(popup, "change");
    });
  }

  /** It takes the size of its client, so it has one at a time. */
  show(popup: Popup, viewer: Viewer): void {
    this.#hide(popup);
    this.setAsideFor(viewer);
    viewer.popup = popup;
    this.#room.arrange();
  }

  /** Shows a pane of another machine, or else a shell in its tree, so that this room stays round it. */
  visit(place: Place, viewer: Viewer): void {
    const { host, room, repo, address, name } = place;
    const words = address
      ? [`--root=${room}`, "attach", `--pane=${address}`]
      : [`--root=${repo}`, "run", `--worktree=${name}`];
    const spec = this.rimzSpec([`--host=${host}`, ...words], viewer);
    this.open({ title: placeName(place), channel: name, spec, place }, viewer);
  }

  /** Its program runs on, unless that only shows a pane of another machine. */
  setAsideFor(viewer: Viewer): void {
    const popup = this.all.find((one) => one === viewer.popup);
    viewer.popup = undefined;
    if (popup?.request.place?.address) this.close(popup);
  }

  get setAside(): Popup[] {
    return this.all.filter((popup) => ![...this.#room.viewers].some((viewer) => viewer.popup === popup));
  }

  close(popup: Popup): void {
    if (popup.closed) return;
    this.all.splice(this.all.indexOf(popup), 1);
    this.#hide(popup);
    void this.#room.track(() => popup.close(popup.isDead ? "session" : "everything"));
    this.#room.arrange();
  }

  #hide(popup: Popup): void {
    for (const viewer of this.#room.viewers) if (viewer.popup === popup) viewer.popup = undefined;
  }

  /** Whoever has typed into a program has seen what it had to show. */
  #noteExit(popup: Popup, exitCode: number): void {
    popup.exitCode = exitCode;
    popup.emulator.resetModes();
    const isUnread = exitCode !== 0 ? !popup.wasInterrupted : popup.request.stays || !(popup.typist ?? popup.isBlank());
    popup.emit("change");
    // Not in the middle of the program's last read.
    if (!isUnread) setImmediate(() => this.close(popup));
  }
}
