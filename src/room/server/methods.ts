import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { TYPING_PAUSE_MS } from "../input/agent-input.ts";
import { sendMessage } from "../messages/send.ts";
import type { Caller } from "../protocol.ts";
import { Viewer } from "../view/viewer.ts";
import { PROTOCOL_VERSION } from "../wire.ts";
import { findAgents, findPane, findPanes } from "./address.ts";
import { launch } from "./launch.ts";
import type { Pane } from "./pane.ts";
import type { Methods } from "./peer.ts";
import type { Room } from "./room.ts";
import { waitForPane } from "./wait.ts";

export const METHODS: Methods = {
  hello({ caller }, room, peer) {
    // A headless agent or a hook inherits the pane that started it, and works on a channel of its own.
    const isElsewhere = room.panes.some(
      ({ id, channel }) => id === caller.pane && channel !== (caller.channel ?? channel),
    );
    peer.caller = isElsewhere ? { ...caller, pane: undefined } : caller;
    return { protocol: PROTOCOL_VERSION, pid: process.pid };
  },
  "server.status": (_, room) => ({
    pid: process.pid,
    protocol: PROTOCOL_VERSION,
    panes: room.panes.length,
    clients: room.viewers.size,
  }),
  async "server.stop"(_, room) {
    const panes = room.panes.length;
    room.recorder.endKilled();
    await room.stop();
    return { panes };
  },

  launch: (request, room, { caller }) => launch(room, request, room.viewerWhoAsked(caller)),

  "pane.list": (_, room) => ({ panes: describe(room, room.panes) }),
  "pane.resolve": ({ address }, room, { caller }) => ({
    panes: describe(room, findPanes(room.panes, address, caller)),
  }),
  "pane.focus"({ address }, room, { caller }) {
    const pane = findPane(room.panes, address, caller);
    const viewer = room.viewerWhoAsked(caller) ?? room.viewerFor(caller);
    if (viewer?.focused && viewer.focused !== pane) requireNotTyping(viewer, viewer.focused);
    room.show(pane, viewer);
    return { pane: room.describe(pane) };
  },
  "pane.close": ({ address, batch }, room, { caller }) =>
    closeAll(room, findPanes(room.panes, address, caller), caller, batch),
  async "pane.send"({ address, text, enter }, room, { caller }) {
    const panes = findPanes(room.panes, address, caller);
    const described = describe(room, panes);
    await Promise.all(panes.map((pane) => type(pane, text, enter)));
    return { panes: described };
  },
  "pane.capture"({ address, scrollback }, room, { caller }) {
    const pane = findPane(room.panes, address, caller);
    return { pane: room.describe(pane), text: pane.emulator.capture({ scrollback }) };
  },
  async "pane.wait"({ address, ...wanted }, room, peer) {
    const pane = findPane(room.panes, address, peer.caller);
    const before = room.describe(pane);
    const status = await waitForPane(pane, wanted, peer);
    return { pane: { ...(pane.closed ? before : room.describe(pane)), status } };
  },
  "agent.stop": ({ address }, room, { caller }) => closeAll(room, findAgents(room.panes, address, caller), caller),
  async "agent.restart"({ address, argv }, room, { caller }) {
    const panes = findAgents(room.panes, address, caller);
    await Promise.all(panes.map((pane) => pane.restart(argv)));
    return {
      panes: describe(
        room,
        panes.filter((pane) => !pane.closed),
      ),
    };
  },

  "message.send": async (request, room, peer) => ({ messages: await sendMessage(room, request, peer) }),
  "events.subscribe"(_, __, peer) {
    peer.subscribed = true;
    return null;
  },

  attach({ pane, ...terminal }, room, peer) {
    if (peer.viewer) throw new RimzError("USAGE", "this connection is attached already", "open another");
    const shown = room.panes.find(({ id }) => id === pane);
    room.attach((peer.viewer = new Viewer(room, peer, terminal)), shown);
    return { direct: peer.viewer.link.isDirect };
  },
  pause(_, __, { viewer }) {
    viewer?.link.pause();
    return null;
  },
  resume(_, room, { viewer }) {
    if (!viewer || !room.viewers.has(viewer)) return { direct: false };
    viewer.link.resume();
    viewer.screen.repaint();
    return { direct: viewer.link.isDirect };
  },
  input({ bytes }, _, { viewer }) {
    viewer?.receive(Buffer.from(bytes, "latin1"));
    return null;
  },
  resize(size, _, { viewer }) {
    viewer?.resize(size);
    return null;
  },
};

/** The rest of a line that is being typed would go to the other pane. */
function requireNotTyping(viewer: Viewer, { typist, address }: Pane): void {
  if (typist?.viewer !== viewer || typist.hasEntered || performance.now() - typist.at > TYPING_PAUSE_MS) return;
  throw new RimzError("ERROR", `the user is typing in ${address}`, "try again in a few seconds");
}

function describe(room: Room, panes: Pane[]) {
  return panes.map((pane) => room.describe(pane));
}

async function closeAll(room: Room, panes: Pane[], caller: Caller, batch: string = randomUUID()) {
  // A command that outlives the closing prints the receipt, and its user is asked nothing.
  const by = panes.some(({ id }) => id === caller.pane) ? room.viewerWhoAsked(caller) : undefined;
  const described = describe(room, panes);
  const closings: Promise<string[]>[] = [];
  for (const pane of panes) {
    closings.push(room.close(pane, { batch, by }));
    // Each close searches the process table, and a hundred in a row would freeze every screen.
    await nextTurn();
  }
  return { panes: described, notices: (await Promise.all(closings)).flat() };
}

async function type(pane: Pane, text: string, enter: boolean): Promise<void> {
  // An agent that understands pastes guesses at them too, and would take the Enter for a newline in one.
  const needsPause = enter && text !== "" && pane.agent && pane.emulator.modes.bracketedPaste;
  const { pty } = pane;
  if (pane.type(enter && !needsPause ? `${text}\r` : text) === "refused") {
    throw new RimzError("ERROR", `${pane.address} is not reading its input`, "look at it with `rimz pane capture`");
  }
  if (!needsPause) return;
  await pane.pauseForEnter();
  if (pane.pty === pty) pane.type("\r");
}
