// The real client, in a real terminal.
import { processTable } from "../../src/base/process-table.ts";
import { expect, test } from "../support/test.ts";
import { dial, launch } from "./support.ts";

const clientPid = (world) => Number(world.read("client.pid"));
const ATTACH = `stty -g > "$ROOT/before"; sh -c 'echo $$ > "$ROOT/client.pid"; exec rimz'; echo "left with $?."; stty -g > "$ROOT/after"`;

test.for([
  ["a detach", 0, (_, window) => window.press("C-Space", "d")],
  ["the last pane closing", 0, (world) => world.json("pane", "close", "@claude")],
  ["the server stopping", 0, (world) => world.json("server", "stop")],
  ["the server crashing", 1, async (world) => process.kill((await dial(world)).pid, "SIGKILL")],
  ["SIGTERM", 143, (world) => process.kill(clientPid(world), "SIGTERM")],
])("the terminal is restored after %s", async ([, exitCode, leave], { world }) => {
  world.script("claude", "printf '\\033[?25l\\033[?1003hhidden'; exec cat");
  await launch(world, "claude");
  const window = await world.window(ATTACH);
  await window.sees("hidden");
  await leave(world, window);
  await window.sees(`left with ${exitCode}.`);
  await expect.poll(() => world.read("after")).toBe(world.read("before"));
  expect(await window.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}")).toBe(
    "0 0 1 1",
  );
});

test("closing the terminal ends the client and nothing else", async ({ world }) => {
  const room = await launch(world, "claude");
  const window = await world.window(ATTACH);
  await window.sees("claude is ready");
  await window.close();
  await expect.poll(() => processTable.one(clientPid(world))).toBeUndefined();
  await room.send("@claude", "alone");
  await room.shows("@claude", "claude got: alone");
});

test("the removal of the last pane's tree is told after the room has gone", async ({ world }) => {
  const window = await world.window("rimz agents term -w t");
  await window.sees("@term#t");
  await window.type("exit");
  await window.sees(/^ready> *$/);
  expect(await window.screen()).toContain(`rimz: removed clean worktree ${world.tree("t")}`);
});

test("an empty room opens a shell, which follows a resize and cannot attach to its own room", async ({ world }) => {
  const window = await world.window("rimz");
  await window.sees("@term#app");
  await window.resize(90, 20);
  await expect.poll(async () => (await world.json("pane", "list")).panes[0].rect.width).toBe(90);
  await window.type('stty size; rimz; echo "refused with $?"');
  await window.sees("18 90");
  await window.sees("refused with 2");
});

test("attaching without a terminal starts nothing", async ({ world }) => {
  expect(await world.failure("attach")).toMatchObject({ exitCode: 2, message: "attaching needs a terminal" });
  expect(await world.json("server", "status")).toMatchObject({ running: false });
});
