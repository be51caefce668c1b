import { addresses } from "../launch/panes.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch } from "./support.ts";

const paste = (text) => `\x1b[200~${text}\x1b[201~`;

async function attachToShell(world) {
  const room = await launch(world, "term");
  const client = await attach(world);
  await client.sees("@term#app");
  return { room, client };
}

/** Types a line, and returns the channel of the pane that got it. */
async function channelAtKeyboard(room, client) {
  client.type("# where am I");
  const find = async () => {
    for (const { id, channel } of await room.panes())
      if ((await room.capture(id)).includes("where am I")) return channel;
    return undefined;
  };
  await expect.poll(find).toBeDefined();
  return find();
}

test.for([
  ["its user's own command", (_, { client }) => client.type("rimz agents codex -w u\r"), "u"],
  ["--detach", (_, { client }) => client.type("rimz agents codex -w u --detach\r"), "app"],
  ["a user who has typed on", (_, { client }) => client.type("rimz agents codex -w u\rls "), "app"],
  ["another shell", (world) => world.json("agents", "codex", "-w", "u"), "app"],
  ["a script that types into the pane", (_, { room }) => room.send("@term", "rimz agents codex -w u"), "app"],
])("a launch by %s", async ([, act, channel], { world }) => {
  const seat = await attachToShell(world);
  await act(world, seat);
  await seat.client.sees("#u");
  expect(await channelAtKeyboard(seat.room, seat.client)).toBe(channel);
});

test("an agent's launch moves nobody, and a user's moves no other client", async ({ world }) => {
  world.script("claude", "echo up; read -r; rimz agents codex -w u > /dev/null; exec cat");
  const room = await launch(world, "claude", "-w", "t");
  const client = await attach(world);
  client.type("go\r");
  await client.sees("#u");
  expect(await channelAtKeyboard(room, client)).toBe("t");

  const other = await attach(world, { pane: (await room.pane("@claude")).id });
  client.command("c");
  client.type("rimz agents gemini -w v\r");
  await client.sees("gemini is ready");
  await other.sees("#v");
  expect(other.screen()).toContain("@claude#t");
});

test("`agents focus` moves nobody in the middle of a line", async ({ world }) => {
  const room = await launch(world, "claude,codex");
  const client = await attach(world);
  client.type("half");
  await room.shows("@claude", "half");
  await expect(room.request("pane.focus", { address: "@codex" })).rejects.toThrow("is typing in @claude");
  client.type("\r");
  await room.shows("@claude", "got: half");
  await world.json("agents", "focus", "@codex");
  expect(await client.focused()).toBe("codex");
});

test("a member that is reopened does not take the focus", async ({ world }) => {
  const room = await launch(world, "claude,codex", "-w", "t");
  await world.json("pane", "close", "@claude");
  await world.json("agents", "claude,codex", "-w", "t");
  expect((await room.panes()).map(({ handle, focused }) => [handle, focused])).toEqual([
    ["claude", false],
    ["codex", true],
  ]);
});

async function withDirtyTree(world) {
  await launch(world, "codex");
  const room = await launch(world, "claude", "-w", "t");
  world.write(world.tree("t", "draft.txt"), "draft");
  const client = await attach(world, { pane: (await room.pane("@claude")).id });
  await client.sees("claude is ready");
  return { room, client };
}

async function askedAboutTree(world) {
  const seat = await withDirtyTree(world);
  seat.client.command("xy");
  await seat.client.sees("Choose (");
  return seat;
}

test("another shell's close opens no dialog", async ({ world }) => {
  const { client } = await withDirtyTree(world);
  expect((await world.rimz("pane", "close", "@claude")).stderr).toContain("kept");
  client.type("remove\r");
  await client.sees("codex got: remove");
  expect(world.exists(world.tree("t", "draft.txt"))).toBe(true);
});

test("only the client that closed the pane is asked, and its dialog takes a paste", async ({ world }) => {
  const { room, client } = await askedAboutTree(world);
  const other = await attach(world);
  other.type("hello\r");
  await room.shows("@codex", "codex got: hello");
  client.type(paste("remove\n"));
  await client.sees("[keep]: remove");
  expect([world.exists(world.tree("t")), await room.capture("@codex")]).toEqual([
    true,
    expect.not.stringContaining("remove"),
  ]);
  client.type("\r");
  await expect.poll(() => world.exists(world.tree("t"))).toBe(false);
});

test("no paste passes through a box or a search to the pane", async ({ world }) => {
  const room = await launch(world, "claude");
  const client = await attach(world);
  for (const [key, shown] of [
    ["w", "> secret"],
    ["/", "search up: secret"],
    ["x", "[y/N]"],
    ["?", "Keys:"],
  ]) {
    client.command(key);
    client.type(paste("secret\n"));
    await client.sees(shown);
    client.type(key === "/" ? "\x03\x03" : "\x03");
  }
  client.type(paste("plain\n"));
  await room.shows("@claude", "got: plain");
  expect(await room.capture("@claude")).not.toContain("secret");
});

test.for([
  ["is removed", "rimz worktree remove t --force"],
  ["is made anew", 'rimz worktree remove t --force; rimz worktree new t; put "$TREES/t/draft.txt" other'],
  ["gets a commit", 'commit "$TREES/t" more.txt more'],
  ["is cleaned", 'rm "$TREES/t/draft.txt"'],
])("the question goes away when its tree %s", async ([, change], { world }) => {
  const { client } = await askedAboutTree(world);
  await world.sh(change);
  await client.sees("withdrawn");
  expect(client.screen()).not.toContain("Choose (");
});

test("`remove` does not cover a commit that the question did not show", async ({ world }) => {
  const { room, client } = await askedAboutTree(world);
  process.kill(room.pid, "SIGSTOP");
  client.type("remove\r");
  await world.sh('commit "$TREES/t" more.txt more');
  process.kill(room.pid, "SIGCONT");
  await client.sees("has changed");
  expect(world.exists(world.tree("t", "more.txt"))).toBe(true);
});

test("the question about closing a pane goes with the pane", async ({ world }) => {
  const room = await launch(world, "claude,codex");
  const client = await attach(world);
  client.command("x");
  await client.sees("Close @claude#app");
  await room.request("pane.close", { address: "@claude" });
  await expect.poll(client.screen).not.toContain("Close @");
});

test("from a tree, with panes or without, no verb reaches another by a bare name", async ({ world }) => {
  await world.sh("rimz worktree new empty; rimz agents claude -w a; rimz teams forge -w b; mkdir $TREES/a/sub");
  const before = await addresses(world);
  const verbs = ["agents stop", "agents restart", "agents focus", "pane close", "pane capture"].map(
    (verb) => `${verb} @coder`,
  );
  const lines = [...verbs, "message @coder hi", "pane send @coder hi", "teams stop forge", "teams resume forge"];
  for (const [folder, line] of [
    ...lines.map((line) => ["a/sub", line]),
    ["empty", "pane close @all"],
    ["empty", "agents stop @coder"],
  ]) {
    const refusal = await world.run("rimz", line.split(" "), { cwd: world.tree(folder) });
    expect(refusal, line).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("name its channel") });
  }
  expect(await addresses(world)).toEqual(before);
  await world.sh("rimz agents stop @coder; cd $TREES/a; rimz teams stop 'forge#b'");
  expect(await addresses(world)).toEqual(["claude#a"]);
});

test("a headless agent means its own tree, not that of the pane that started it", async ({ world }) => {
  world.script("codex", 'rimz agents stop @claude; echo "exit $?"');
  const room = await launch(world, "claude,term", "-w", "a");
  await room.send("@term", "rimz agents codex go -p -w b");
  await room.shows("@term", "exit 3");
  expect(await addresses(world)).toEqual(["claude#a", "term#a"]);
});

test("trees of one name in several repositories have a channel each, and keep it", async ({ world }) => {
  await world.sh('for clone in api x/api x/app; do git clone -q . "$ROOT/$clone"; done');
  const room = await launch(world, "claude,term", "-w", "t");
  await room.send(
    "@term",
    'for clone in api x/api x/app x/api api; do rimz agents claude -w t --root "$ROOT/$clone"; done; echo "end $?"',
  );
  await room.shows("@term", "end 0");
  expect((await room.panes()).map(({ channel }) => channel)).toEqual([
    "t",
    "t",
    "api:t",
    expect.stringMatching(/^api-\w{6}:t$/),
    expect.stringMatching(/^app-\w{6}:t$/),
  ]);
  await world.json("pane", "close", "@all#t");
  expect(await room.panes()).toHaveLength(3);
  await world.sh("rimz server stop; rimz agents resume '#api:t' --detach");
  expect(await addresses(world)).toEqual(["claude#api:t"]);
});
