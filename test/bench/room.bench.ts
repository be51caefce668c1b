// The room at ten times the usual size: time and memory must grow no faster than the job.
import { once } from "node:events";
import { createConnection } from "node:net";
import { RoomClient } from "../../src/room/rpc/connection.ts";
import { World } from "../support/world.ts";
import { median, report } from "./measure.ts";

const world = await World.create();
try {
  await world.json("agents", "claude", "--detach");
  const server = await world.json("server", "status");
  const socket = createConnection(server.socket);
  await once(socket, "connect");
  const room = new RoomClient(socket, server);
  const cell = { type: "cell", cell: { handle: "job", argv: ["cat"], cwd: world.repo, env: world.env } };

  async function openAndClose(count) {
    const start = performance.now();
    const layout = { type: "columns", parts: Array(count / 10).fill({ type: "rows", parts: Array(10).fill(cell) }) };
    await room.request("launch", { channel: "many", layout, focus: false });
    await room.request("pane.close", { address: "@all#many" });
    return (performance.now() - start) / count;
  }

  /** The least over some rounds, since the peaks only show when garbage was last collected. */
  async function churn(rounds) {
    const megabytes = [];
    for (let round = 0; round < rounds; round++) {
      await openAndClose(50);
      megabytes.push(Number(await world.sh(`ps -o rss= -p ${server.pid}`)) / 1024);
    }
    return Math.min(...megabytes.slice(rounds / 2));
  }

  const [few, many] = [[], []];
  for (let round = 0; round < 3; round++) {
    few.push(await openAndClose(10));
    many.push(await openAndClose(100));
  }
  report("opening and closing a pane among 100", {
    ours: median(many),
    theirs: median(few),
    against: "among 10",
    atMost: 2,
  });
  const [early, late] = [await churn(10), await churn(20)];
  report("server memory after 1,800 panes", {
    ours: late,
    theirs: early,
    against: "after 800",
    atMost: 1.25,
    unit: "MB",
  });
  room.close();
} finally {
  await world.dispose();
}
