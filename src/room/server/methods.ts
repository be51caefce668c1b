import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { TYPING_PAUSE_MS } from "../input/agent-input.ts";
import type { MessageQueue } from "../messages/queue.ts";
import { sendMessage } from "../messages/send.ts";
import { findAgents, findPane, findPanes } from "../model/address.ts";
import { launch } from "../model/open-panes.ts";
import type { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { Tab } from "../model/tab.ts";
import type { Viewer } from "../model/viewer.ts";
import { waitForPane } from "../model/wait.ts";
import type { Caller, WorkEvent } from "../protocol.ts";
import type { Methods, Peer } from "../rpc/peer.ts";
import { PROTOCOL_VERSION, SERVER_REVISION } from "../rpc/wire.ts";
import type { Backlog } from "../trees/backlog.ts";
import { moveRenamedPanes } from "../trees/renames.ts";
import type { Attachment } from "../view/attachment.ts";
import type { Attachments } from "../view/attachments.ts";

export function methodsOf(room: Room, messages: MessageQueue, attachments: Attachments, backlog: Backlog): Methods {
  const clients = new WeakMap<Peer, Attachment>();
  return {
    hello({ caller }, peer) {
      moveRenamedPanes(room);
      // A headless agent or a hook inherits the pane that started it, and works on a channel of its own.
      const isElsewhere = room.panes.some(
        ({ id, channel, channelAtStart }) =>
          id === caller.pane && ![channel, channelAtStart].includes(caller.channel ?? channel),
      );
      peer.caller = isElsewhere ? { ...caller, pane: undefined } : caller;
      return { protocol: PROTOCOL_VERSION, revision: SERVER_REVISION, pid: process.pid };
    },
    "server.status": () => ({
      pid: process.pid,
      protocol: PROTOCOL_VERSION,
      panes: room.panes.length,
      clients: room.viewers.size,
    }),
    async "server.stop"({ restart }) {
      room.willRestart = restart;
      const panes = room.panes.length;
      room.recorder.endKilled();
      await room.stop();
      return { panes };
    },

    launch(request, peer) {
      moveRenamedPanes(room);
      const launched = launch(room, request, room.viewerWhoAsked(peer.caller));
      const tab = room.tabs.find(({ id }) => id === launched.panes[0]?.tabId);
      if (tab && request.size) awaitClient(room, tab, peer);
      return launched;
    },

    "pane.list": () => ({ panes: describe(room, room.panes) }),
    "pane.resolve": ({ address }, { caller }) => ({
      panes: describe(room, findPanes(room.panes, address, caller)),
    }),
    "pane.focus"({ address }, { caller }) {
      const pane = findPane(room.panes, address, caller);
      const movable = [...room.viewers].filter(({ alone }) => !alone);
      const viewer = room.viewerWhoAsked(caller) ?? room.viewerFor(caller, movable);
      if (viewer?.focused && viewer.focused !== pane) requireNotTyping(viewer, viewer.focused);
      room.show(pane, viewer);
      return { pane: room.describe(pane) };
    },
    "pane.close": ({ address, batch, keepTree }, { caller }) =>
      closeAll(room, findPanes(room.panes, address, caller), caller, batch, keepTree),
    async "pane.send"({ address, text, enter }, { caller }) {
      const panes = findPanes(room.panes, address, caller);
      const described = describe(room, panes);
      const live = panes.filter(({ isDead }) => !isDead);
      await Promise.all((live.length > 0 ? live : panes).map((pane) => type(room, pane, text, enter)));
      return { panes: described };
    },
    "pane.capture"({ address, scrollback }, { caller }) {
      const pane = findPane(room.panes, address, caller);
      return { pane: room.describe(pane), text: pane.emulator.capture({ scrollback }) };
    },
    async "pane.wait"({ address, ...wanted }, peer) {
      const pane = findPane(room.panes, address, peer.caller);
      const before = room.describe(pane);
      const status = await waitForPane(pane, wanted, peer);
      return { pane: { ...(pane.closed ? before : room.describe(pane)), status } };
    },
    "pane.restart": ({ address, argv }, { caller }) => restartAll(room, findPanes(room.panes, address, caller), argv),
    "agent.stop": ({ address }, { caller }) => closeAll(room, findAgents(room.panes, address, caller), caller),
    "agent.restart": ({ address, argv, withPrompt }, { caller }) =>
      restartAll(room, findAgents(room.panes, address, caller), argv, withPrompt),

    "message.send": async (request, peer) => ({ messages: await sendMessage(messages, room.panes, request, peer) }),
    "events.subscribe"(_, peer) {
      peer.subscribed = true;
      return null;
    },
    "events.announce"(event) {
      room.announce(event as WorkEvent);
      return null;
    },
    "tasks.enter"(request) {
      backlog.enter(request);
      return null;
    },
    async "tasks.wake"({ environments, wait }) {
      const fired = backlog.wake(environments);
      if (wait) await fired;
      return null;
    },

    attach(request, peer) {
      if (clients.has(peer)) throw new RimzError("USAGE", "this connection is attached already", "open another");
      const client = attachments.add(peer, request);
      clients.set(peer, client);
      return { direct: client.link.isDirect };
    },
    pause(_, peer) {
      clients.get(peer)?.link.pause();
      return null;
    },
    resume(_, peer) {
      const client = clients.get(peer);
      if (!client?.isAttached) return { direct: false };
      client.link.resume();
      client.screen.repaint();
      return { direct: client.link.isDirect };
    },
    input({ bytes }, peer) {
      clients.get(peer)?.receive(Buffer.from(bytes, "latin1"));
      return null;
    },
    resize(size, peer) {
      clients.get(peer)?.resize(size);
      return null;
    },
  };
}

/** The rest of a line that is being typed would go to the other pane. */
function requireNotTyping(viewer: Viewer, { typist, address }: Pane): void {
  if (typist?.viewer !== viewer || typist.hasEntered || performance.now() - typist.at > TYPING_PAUSE_MS) return;
  throw new RimzError("ERROR", `the user is typing in ${address}`, "try again in a few seconds");
}

/** A command can fail between its launch and the attach that follows, and its pane must still be there. */
function awaitClient(room: Room, tab: Tab, peer: Peer): void {
  tab.isAwaited = true;
  peer.socket.once("close", () => {
    tab.isAwaited = false;
    room.arrange();
  });
}

async function restartAll(room: Room, panes: Pane[], argv: string[] | undefined, withPrompt = false) {
  await Promise.all(
    panes.map((pane) => room.restart(pane, argv && withPrompt ? [...argv, ...pane.unheardPrompt] : argv)),
  );
  const open = panes.filter((pane) => !pane.closed);
  return { panes: describe(room, open) };
}

function describe(room: Room, panes: Pane[]) {
  return panes.map((pane) => room.describe(pane));
}

async function closeAll(room: Room, panes: Pane[], caller: Caller, batch: string = randomUUID(), keepTree = false) {
  // A command that outlives the closing prints the receipt, and its user is asked nothing.
  const by = panes.some(({ id }) => id === caller.pane) ? room.viewerWhoAsked(caller) : undefined;
  const described = describe(room, panes);
  const closings: Promise<string[]>[] = [];
  for (const pane of panes) {
    closings.push(room.close(pane, { batch, by, tree: keepTree ? "keep-tree" : "check-tree" }));
    // Each close searches the process table, and a hundred in a row would freeze every screen.
    await nextTurn();
  }
  return { panes: described, notices: (await Promise.all(closings)).flat() };
}

async function type(room: Room, pane: Pane, text: string, enter: boolean): Promise<void> {
  if (pane.isDead) {
    if (/^[\r\n]$/.test(enter ? `${text}\r` : text)) return room.restart(pane);
    const hint = `\`rimz pane restart '${pane.address}'\` runs it again`;
    throw new RimzError("NOT_FOUND", `${pane.address} has exited with ${pane.exitCode}`, hint);
  }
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
