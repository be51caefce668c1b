// The real client, in a real terminal.
import { readdirSync, statSync } from "node:fs";
import { processTable } from "../../src/base/process-table/index.ts";
import { expect, test } from "../support/test.ts";
import { attach, dial, FLOODER, launch } from "./support.ts";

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

const onLinux = test.runIf(process.platform === "linux");

/** How many of a process's descriptors are open on the window's terminal. */
async function timesOpened(pid, window) {
  const tty = await window.tmux("display", "-p", "#{pane_tty}");
  const isOnTty = (fd) => statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false })?.rdev === statSync(tty).rdev;
  return readdirSync(`/proc/${pid}/fd`).filter(isOnTty).length;
}

onLinux.for([
  ["directly", "rimz", 1],
  ["through the client, if it writes to another device than it reads", "rimz < /dev/tty", 0],
])(
  "the terminal is served %s, and is the shell's while the client is suspended",
  async ([, command, opened], { world }) => {
    const room = await launch(world, "claude");
    const window = await world.window(`sh -c 'echo $$ > "$ROOT/client.pid"; exec ${command}'`);
    await window.sees("claude is ready");
    await window.type("one");
    await window.sees("claude got: one");
    expect(await timesOpened(room.pid, window)).toBe(opened);

    process.kill(clientPid(world), "SIGTSTP");
    await window.sees("Stopped");
    await room.send("@claude", "meanwhile");
    await room.shows("@claude", "claude got: meanwhile");
    await window.type("echo $((6 * 7)) in the shell");
    await window.sees("42 in the shell");
    expect(await window.screen()).not.toContain("meanwhile");

    await window.type("fg");
    await window.sees("claude got: meanwhile");
    await window.type("two");
    await window.sees("claude got: two");
    expect(await timesOpened(room.pid, window)).toBe(opened);
  },
);

onLinux(
  "the server leaves the terminal of a client that was stopped without warning, until it wakes",
  async ({ world }) => {
    world.script(
      "claude",
      'while sleep 0.05; do echo "tick $((++n))"; done & while read -r line; do echo "$line" >> "$ROOT/got"; done',
    );
    const room = await launch(world, "claude");
    const window = await world.window(`sh -c 'echo $$ > "$ROOT/client.pid"; exec rimz'`);
    await window.sees("tick");
    process.kill(clientPid(world), "SIGSTOP");
    await expect.poll(() => timesOpened(room.pid, window)).toBe(0);

    await window.type("fg");
    await expect.poll(() => timesOpened(room.pid, window)).toBe(1);
    await window.type("back");
    await expect.poll(() => world.read("got")).toBe("back\n");
    await window.sees("then d detach");
  },
);

onLinux("the server lets go of the terminal of a client that was killed", async ({ world }) => {
  const room = await launch(world, "claude");
  const window = await world.window(ATTACH);
  await window.sees("claude is ready");
  process.kill(clientPid(world), "SIGKILL");
  await expect.poll(() => timesOpened(room.pid, window)).toBe(0);
});

onLinux("the server opens only a terminal, and only the one that the client means", async ({ world }) => {
  await launch(world, "claude");
  const window = await world.window("true");
  const path = await window.tmux("display", "-p", "#{pane_tty}");
  const idOf = (file) => `${statSync(file).dev}:${statSync(file).ino}`;
  const isDirect = async (tty) =>
    (
      await (
        await dial(world)
      ).request("attach", { size: { columns: 80, rows: 24 }, tty: { ...tty, pid: process.pid } })
    ).direct;
  world.write("notes", "mine");
  const notes = `${world.root}/notes`;

  expect(await isDirect({ path, id: idOf(notes) })).toBe(false);
  expect(await isDirect({ path: notes, id: idOf(notes) })).toBe(false);
  expect(await isDirect({ path: "/dev/null", id: idOf("/dev/null") })).toBe(false);
  expect(await isDirect({ path: `${notes}.gone`, id: "1:1" })).toBe(false);
  expect(await isDirect({ path, id: idOf(path) })).toBe(true);
  expect(world.read("notes")).toBe("mine");
});

test("a terminal that stops reading slows nobody, and is repainted when it reads again", async ({ world }) => {
  world.script("codex", FLOODER);
  await launch(world, "claude,codex");
  const live = await attach(world, { columns: 160, rows: 44 });
  const window = await world.window("rimz");
  await window.sees("claude is ready");
  const terminal = Number(await window.tmux("display", "-p", "#{pid}"));
  process.kill(terminal, "SIGSTOP");
  try {
    const before = live.output.length;
    await expect.poll(() => live.output.length - before, { timeout: 120_000 }).toBeGreaterThan(300_000);
    live.type("still here\r");
    await live.sees("claude got: still here");
    world.write("stop", "");
    await live.sees("the-end");
  } finally {
    process.kill(terminal, "SIGCONT");
  }
  await window.sees("the-end");
  await window.sees("claude got: still here");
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
  expect(await window.screen()).toContain(`rimz: removed clean tree ${world.tree("t")}`);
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

test("new shells get the login of the client that is attached", async ({ world }) => {
  await world.sh("SSH_AUTH_SOCK=/old DISPLAY=:1 MINE=kept rimz agents claude --detach");
  const window = await world.window("SSH_AUTH_SOCK=/new MINE=other rimz");
  await window.sees("claude is ready");
  await window.type("quit");
  await (await dial(world)).becomes("@claude", "exited");
  await window.type('echo "left: $SSH_AUTH_SOCK ${DISPLAY-unset} $MINE"');
  await window.sees("left: /new unset kept");
  await window.press("C-Space", "c");
  await window.type('echo "opened: $SSH_AUTH_SOCK ${DISPLAY-unset} $MINE"');
  await window.sees("opened: /new unset kept");
});

test("a notification and a copy get through a tmux that allows it", async ({ world }) => {
  world.script("claude", String.raw`echo waiting; read -r; printf '\033]99;;built\033\\\033]52;p;YQ==\007'; exec cat`);
  await launch(world, "claude,codex");
  world.write("tmux.conf", "set -g allow-passthrough on");
  const window = await world.window();
  await window.tmux("pipe-pane", `cat > '${world.root}/seen'`);
  await window.type('tmux -f "$ROOT/tmux.conf" -S "$ROOT/inner" new-session rimz');
  await window.sees("waiting");
  await window.press("C-Space", "l");
  await world.json("pane", "send", "@claude", "go", "--enter");
  await expect.poll(() => world.read("seen")).toContain("\x1b]9;@claude#app: built\x07");
  await expect.poll(() => world.read("seen")).toContain("\x1b]52;p;YQ==\x07");
});
