// Joins the room's model to the parts that listen to it, and to the connections.
import type { Socket } from "node:net";
import { MessageQueue } from "../messages/queue.ts";
import { launch, openShell } from "../model/open-panes.ts";
import { followPanes } from "../model/pane-events.ts";
import type { Room } from "../model/room.ts";
import { Peer } from "../rpc/peer.ts";
import { startAutoChecks } from "../trees/auto-check.ts";
import { Backlog } from "../trees/backlog.ts";
import { Elsewhere } from "../trees/elsewhere.ts";
import { ChannelFacts } from "../trees/facts.ts";
import type { GitWorker } from "../trees/git-worker.ts";
import { spreadNews } from "../trees/news.ts";
import { Reclaimer } from "../trees/reclaim-on-close.ts";
import { TurnCheckpoints } from "../trees/turns.ts";
import { Attachments } from "../view/attachments.ts";
import { methodsOf } from "./methods.ts";

const LAND = `"$@" --yes; printf '\\nrimz: Enter closes this pane'; read -r _`;

/** `rimz` is the command line of the CLI, which lands a tree in a pane where its user can watch and answer. */
export function assemble(room: Room, worker: GitWorker, rimz: string[], taskRunner: string[]) {
  followPanes(room);
  startAutoChecks(room, worker);
  const reclaimer = new Reclaimer(room, worker, ({ tree, pane, viewer }, answer) => {
    const [channel, shellSpec] = [pane.channel, pane.shellSpec(viewer)];
    const landing = {
      handle: "land",
      argv: ["/bin/sh", "-c", LAND, "sh", ...rimz, "land", tree.name],
      cwd: tree.repoRoot,
      env: shellSpec.env,
    };
    const cell = answer === "land" ? landing : { ...shellSpec, cwd: tree.path };
    launch(
      room,
      { channel, tree: answer === "land" ? undefined : tree, layout: { type: "cell", cell }, focus: true },
      viewer,
    );
  });
  spreadNews(room);
  const backlog = new Backlog(room, worker, taskRunner);
  const attachments = new Attachments({
    room,
    backlog,
    facts: new ChannelFacts(room, worker),
    elsewhere: new Elsewhere(room, worker),
    reclaimer,
    rimz,
    openShell: (pane, where) => openShell(room, pane, where),
  });
  const methods = methodsOf(room, new MessageQueue(room, new TurnCheckpoints(room, worker)), attachments, backlog);

  const peers = new Set<Peer>();
  const stopIfUnused = () => {
    if (room.isEmpty && !backlog.isBusy && peers.size === 0) void room.stop();
  };
  room.events.on("arranged", stopIfUnused);
  room.events.on("announcement", (event) => {
    for (const peer of peers) if (peer.subscribed) peer.notify("event", { ...event, time: new Date().toISOString() });
  });
  return {
    admit: (socket: Socket) => {
      const peer = new Peer(socket, methods);
      peers.add(peer);
      socket.once("close", () => {
        peers.delete(peer);
        stopIfUnused();
      });
    },
    hangUp: () => Promise.all([...peers].map((peer) => peer.hangUp())),
  };
}
