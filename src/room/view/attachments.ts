// Listens to the room, and passes what happens on to the attached clients.
import { RimzError } from "../../base/errors.ts";
import type { EmulatorEvent } from "../../terminal/emulator.ts";
import { notificationText } from "../model/pane-events.ts";
import type { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { Viewer } from "../model/viewer.ts";
import type { CheckedParams } from "../protocol.ts";
import type { Peer } from "../rpc/peer.ts";
import { placeName } from "../trees/elsewhere.ts";
import { Attachment, type AttachmentRoom } from "./attachment.ts";
import { type PopupRoom, Popups } from "./popups.ts";
import { View, type ViewSources } from "./view.ts";

/** A program can fail between its launch and the attach that follows, and its user must still hear of it. */
const JUST_MISSED_MS = 500;

type Sources = Omit<ViewSources, "popups"> & {
  /** The command line of the CLI. */
  rimz: string[];
  room: AttachmentRoom &
    PopupRoom &
    Pick<Room, "events" | "settings" | "isEmpty" | "willRestart" | "attach" | "viewerFor">;
};

export class Attachments {
  readonly #sources: Sources;
  readonly #popups: Popups;
  readonly #attached = new Map<Viewer, Attachment>();
  #untold: { lines: string[]; at: number } | undefined;

  constructor(sources: Sources) {
    this.#sources = sources;
    const { room, facts, elsewhere } = sources;
    facts.on("change", () => this.#redraw());
    elsewhere.on("change", () => this.#redraw());
    elsewhere.on("blocked", (place) => {
      for (const { view, screen } of this.#attached.values()) {
        if (view.alone || !view.settings.notifications) continue;
        screen.ring();
        screen.notify(placeName(place), "blocked");
      }
    });
    const follow = (pane: Pane) => {
      pane.on("output", () => this.#attached.forEach(({ screen }) => screen.paneChanged(pane)));
      pane.on("signal", (event) => this.#forward(pane, event));
    };
    this.#popups = new Popups(room, sources.rimz, (popup) => {
      follow(popup);
      popup.on("exit", () => facts.refresh());
    });
    room.events.on("opened", follow);
    room.events.on("status", (pane, needsUser) => this.#showStatus(pane, needsUser));
    room.events.on("notice", (lines) => {
      for (const client of this.#attached.values()) client.tell(lines);
      if (this.#attached.size === 0) this.#untold = { lines, at: performance.now() };
    });
    room.events.on("arranged", () => {
      for (const client of this.#attached.values()) {
        const { alone, question, popup } = client.view;
        if (alone ? alone.closed : room.isEmpty && !question && !popup) client.detach("empty");
        else client.follow();
      }
    });
    room.events.on("detached", (viewer) => this.#attached.delete(viewer));
    room.events.on("stopping", () => {
      for (const client of this.#attached.values()) {
        const next = { root: room.paths.root, address: client.view.focused?.address };
        client.detach("stopped", room.willRestart ? next : undefined);
      }
    });
  }

  add(peer: Peer, request: CheckedParams<"attach">): Attachment {
    const { room } = this.#sources;
    const pane = room.panes.find(({ id }) => id === request.pane);
    if (request.alone && !pane)
      throw new RimzError("NOT_FOUND", "the pane to show alone is not open", "`rimz pane list` shows the panes");
    room.settings = request.settings ?? room.settings;
    const view = new View({ ...this.#sources, popups: this.#popups }, room.settings, request.size);
    if (request.alone) view.alone = pane;
    const client = new Attachment(room, view, peer, request);
    this.#attached.set(view, client);
    peer.socket.once("close", () => client.detach("detached"));
    if (this.#untold && performance.now() - this.#untold.at < JUST_MISSED_MS) client.tell(this.#untold.lines);
    this.#untold = undefined;
    room.attach(view, pane);
    return client;
  }

  #redraw(): void {
    for (const { screen } of this.#attached.values()) screen.invalidate();
  }

  #showStatus(pane: Pane, needsUser: boolean): void {
    const { status, reason } = pane;
    this.#redraw();
    if (!needsUser) return;
    for (const { screen } of this.#toAlert(pane)) {
      // Many terminals ignore the request for a notification, but all have a bell.
      if (status === "blocked") screen.ring();
      screen.notify(pane.address, [status, reason].filter(Boolean).join(": "));
    }
  }

  #forward(pane: Pane, event: EmulatorEvent): void {
    if (event.type === "title") this.#redraw();
    if (event.type === "bell")
      for (const client of this.#attached.values()) if (client.hears(pane)) client.screen.ring();
    // The user would paste a confined pane's text outside the isolation, perhaps at a shell.
    if (event.type === "clipboard" && !pane.spec.confined) {
      const viewer = this.#sources.room.viewerFor({ pane: pane.id });
      if (viewer) this.#attached.get(viewer)?.screen.setClipboard(event.text, event.selection);
    }
    if (event.type === "notification")
      for (const { screen } of this.#toAlert(pane)) screen.notify(pane.address, notificationText(event));
  }

  #toAlert(pane: Pane): Attachment[] {
    return [...this.#attached.values()].filter((client) => client.wantsAlert(pane));
  }
}
