import { startHosts } from "../status/sshd.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch, REPORT } from "./support.ts";

/** Each line that it is sent is its next status. */
const AGENT = `${REPORT} report idle; echo "agent of $RIMZ_WORKTREE_NAME."; while read -r state; do report "$state"; done`;

const lacks = (window, text) => expect.poll(() => window.screen()).not.toContain(text);

test("what needs you in another repository shows, and `a`, `w` and a click go there", async ({ world }) => {
  world.script("claude", AGENT);
  await world.sh(`git init -q $ROOT/api; commit $ROOT/api a 1; rimz agents claude 'fix the cart' -w cart --detach
    rimz worktree new own
    cd $ROOT/api; rimz agents claude 'add the endpoint' -w asks --detach; rimz worktree new old`);
  const api = ["--root", `${world.root}/api`];
  const window = await world.window("rimz attach; echo left-with-$?", { columns: 120, rows: 30 });
  await window.sees(/^ +fix the cart/);
  await window.sees(/#cart +empty/);

  await world.json("pane", "send", "@claude#asks", "blocked", "--enter", ...api);
  await window.sees(/api\/asks +blocked/);
  await window.sees("add the endpoint");
  await window.press("C-Space", "a");
  await window.type("working");
  await window.sees("agent of asks.");
  await window.sees(/#asks +working/);
  expect((await world.json("server", "status")).clients).toBe(0);
  await window.press("C-Space", "w");
  await window.sees(/app +room/);
  await window.type("app");
  await window.sees("agent of cart.");
  await lacks(window, "api/asks");

  await world.sh("commit $TREES/own b 2");
  await window.sees(/^ own +review/);
  await world.sh("rimz worktree remove own --force; commit $ROOT/api-worktrees/old b 2");
  await lacks(window, " own ");
  const { row } = await window.sees(/api\/old +review/);
  await window.tmux("send-keys", "-l", `\x1b[<0;3;${row + 1}M\x1b[<0;3;${row + 1}m`);
  await window.sees("@term#old");

  await world.json("pane", "send", "@claude#cart", "blocked", "--enter");
  await window.sees(/app\/cart +blocked/);
  const { pid } = await world.json("server", "status");
  process.kill(pid, "SIGSTOP");
  await window.press("C-Space", "a");
  await window.sees("its room does not answer");
  await window.sees(/app +no answer/);
  process.kill(pid, "SIGCONT");
  await window.press("C-Space", "d");
  await window.sees("left-with-0");
});

test("a blocked agent stays in sight in a small terminal, with or without the sidebar", async ({ world }) => {
  world.script("claude", AGENT);
  const room = await launch(world, "claude", "--channel", "first");
  await launch(world, Array(12).fill("term").join("/"), "--channel", "many");
  await launch(world, "claude", "--channel", "last");
  const client = await attach(world, { columns: 120, rows: 10, pane: (await room.pane("@term-6#many")).id });
  for (const channel of ["first", "last"]) await room.send(`@claude#${channel}`, "blocked");
  await client.sees("▲ #first claude");
  await client.sees("▲ #last claude");
  expect(client.screen()).toContain("▌ · term-6");
  for (let notch = 0; notch < 9; notch++) client.mouse(64, { x: 3, y: 4 });
  await expect.poll(client.screen).toMatch(/▲ claude +blocked/);
  expect(client.screen()).not.toContain("▲ #first");
  client.click(await client.sees("▲ #last claude"));
  await client.sees("@claude#last");

  client.resize(60, 10);
  client.command("3");
  client.command("2");
  client.command("~");
  await expect.poll(client.screen).toMatch(/nothing is bound.* ▲ #first \+1/);
  client.click(await client.sees("▲ #first +1"));
  await client.sees("@claude#first");
});

test("an agent on another machine is answered in a popup, and `a` comes back from there", async ({ world }) => {
  using _hosts = await startHosts(world);
  world.script("claude", AGENT);
  world.config('[remote]\nhosts = ["box"]');
  const far = ["--host", "box", "--root", "~/far"];
  await world.sh("git init -q $ROOT/far-home/far; commit $ROOT/far-home/far a 1");
  await world.json("agents", "claude", "-w", "there", "--detach", ...far);
  const room = await launch(world, "claude", "-w", "here");
  const client = await attach(world, { columns: 100, rows: 30 });
  await world.json("pane", "send", "@claude#there", "blocked", "--enter", ...far);
  await client.sees("▲ box:far/there");
  client.command("a");
  await client.sees("│agent of there.");
  await room.send("@claude#here", "blocked");
  await client.sees("▲ #here");
  client.type("idle\r");
  await world.json("pane", "wait", "@claude#there", "--status", "idle", ...far);
  client.command("a");
  await lacks(client, "there");
  await expect.poll(async () => (await world.json("server", "status", ...far)).clients).toBe(0);
});

test("a tree that is made by hand shows in a sidebar that is already open", async ({ world }) => {
  await launch(world, "claude", "-w", "open");
  const client = await attach(world);
  await client.sees("empty");
  await world.sh("rimz worktree new by-hand; commit $TREES/by-hand new 1");
  await expect.poll(client.screen).toMatch(/by-hand +review/);
});
