import { expect, test } from "../support/test.ts";
import { dial, launch, REPORT } from "./support.ts";

const AGENT = `${REPORT} report idle; echo "started with $1"; while read -r state; do report "$state"; done`;

test("a restart waits for agents, and brings back the panes, conversations and clients", async ({ world }) => {
  expect(await world.json("server", "restart")).toMatchObject({ restarted: false });
  world.script("claude", AGENT);
  await launch(world, "codex", "--channel", "earlier");
  await world.json("server", "stop");
  world.config('[agents.profiles.mine]\nagent = "claude"');
  const room = await launch(world, "mine,term", "go", "-w", "t");
  await room.shows("@mine#t", "started with --session-id");
  const [, id] = world.started("claude").args;
  const cell = { handle: "job", argv: ["cat"], cwd: world.repo, env: world.env };
  await room.request("launch", { channel: "own", layout: { type: "cell", cell }, focus: false });
  const window = await world.window("rimz attach --focus '@term#t'");
  await window.sees("started with");

  world.config("");
  expect((await world.failure("server", "restart")).message).toContain("could not come back, so nothing was stopped");
  world.config('[agents.profiles.mine]\nagent = "claude"');
  await room.send("@mine#t", "working");
  await room.becomes("@mine#t", "working");
  const restart = world.rimz("server", "restart", "--json");
  let said = "";
  restart.stderr.on("data", (text) => (said += text));
  await expect.poll(() => said).toContain("waiting for @mine#t (working)");
  await room.send("@mine#t", "blocked");
  await expect.poll(() => said).toContain("waiting for @mine#t (blocked)");
  await room.send("@mine#t", "done");
  expect((await restart).exitCode, said).toBe(0);
  expect(JSON.parse((await restart).stdout)).toMatchObject({ restarted: true, panes: 2, lost: ["@job#own"] });
  await window.sees("started with --resume");
  expect(world.started("claude").args.slice(0, 2)).toEqual(["--resume", id]);

  const second = await dial(world);
  expect(second.pid).not.toBe(room.pid);
  await second.send("@mine#t", "working");
  await window.type("rimz server restart --force");
  await second.closed;
  await expect.poll(() => world.json("server", "status")).toMatchObject({ panes: 2, clients: 1 });
  await window.type("echo $RIMZ_HANDLE-is-back");
  await window.sees("term-is-back");
});
