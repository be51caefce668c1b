import { dirname, join } from "node:path";
import { messageFormat } from "../../src/room/messages/store.ts";
import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";
import { attach, dial, failWrites, launch, recorder, REPORT } from "./support.ts";

/** Reports whatever status it is sent as `!STATUS`, and echoes any other line. */
const PUPPET = `${REPORT} report "\${FIRST:-working}"
while IFS= read -r line; do case $line in '!'*) report "\${line#!}" ;; quit) exit ;; *) echo "got: $line" ;; esac; done`;

const states = async (world) => (await world.json("message", "list")).messages.map(({ state }) => state);

async function launchPuppet(world) {
  world.script("claude", PUPPET);
  const room = await launch(world, "claude", "-w", "t");
  await room.send("@claude", "awake");
  await room.shows("@claude", "got: awake");
  return room;
}

test("a message is pasted as written, less control characters, and then Enter is pressed", async ({ world }) => {
  world.config("agents.kinds.claude.echoes = false");
  world.script("claude", recorder("\\033[?2004h"));
  await launch(world, "claude");
  world.write("note.txt", '\ufeff- "two"\r\n\t$(lines) é\x1b[201~\x03\x9b\r\n');
  await world.json("message", "@claude", "see", "--file", join(world.root, "note.txt"));
  await expect.poll(() => world.read("got")).toBe('\x1b[200~see\n\n- "two"\n\t$(lines) é[201~\x1b[201~\r');
});

test("messages wait while the agent works, and arrive in order; a steer goes ahead", async ({ world }) => {
  const room = await launchPuppet(world);
  for (const text of ["one", "two"]) expect((await world.rimz("message", "@claude", text)).stdout).toContain("queued");
  expect((await world.rimz("message", "@claude", "now", "--steer")).stdout).toContain("delivered");
  expect(await states(world)).toEqual(["queued", "queued", "delivered"]);
  await room.send("@claude", "!idle");
  await room.shows("@claude", "got: two");
  expect((await room.capture("@claude")).match(/got: \w+/g)).toEqual([
    "got: awake",
    "got: now",
    "got: one",
    "got: two",
  ]);
});

test("a blocked agent gets nothing, says why, and calls for its user", async ({ world }) => {
  const room = await launchPuppet(world);
  await launch(world, "codex", "-w", "u");
  const client = await attach(world);
  await room.send("@claude", `!blocked:kind=permission:msg=${btoa("Run rm?")}`);
  await room.becomes("@claude", "blocked");
  expect((await world.json("message", "@claude", "yes", "--steer")).messages[0].state).toBe("queued");
  await expect.poll(() => client.output).toContain("\x1b]9;@claude#t: blocked: Run rm?\x07");
  client.command("a");
  await client.sees("blocked · Run rm?");
  await room.send("@claude", "!working");
  await room.shows("@claude", "got: yes");
});

test("an agent that reports nothing is judged by its output, and by the question on its screen", async ({ world }) => {
  world.script(
    "claude",
    `until [ -e "$ROOT/rest" ]; do printf .; sleep 0.1; done; read -rp 'Go on? [y/N] ' answer; echo "answer: $answer."; exec cat`,
  );
  const room = await launch(world, "claude");
  await room.shows("@claude", ".".repeat(15));
  expect((await world.json("message", "@claude", "hello")).messages[0].state).toBe("queued");
  world.write("rest", "");
  await room.becomes("@claude", "blocked");
  await room.send("@claude", "y");
  await room.shows("@claude", "answer: y.\nhello");
  await room.becomes("@claude", "idle");
});

test("--wait returns when the turn has ended", async ({ world }) => {
  world.script(
    "claude",
    `${REPORT} report idle; read -r; sleep 0.5; report working; sleep 0.5; touch "$ROOT/finished"; report done; exec cat`,
  );
  await launch(world, "claude");
  await world.json("message", "@claude", "go", "--wait");
  expect(world.exists("finished")).toBe(true);
});

test("a queued message survives a crash", async ({ world }) => {
  const room = await launchPuppet(world);
  await world.json("message", "@claude", "remember me");
  process.kill(room.pid, "SIGKILL");
  await room.closed;
  expect(await states(world)).toEqual(["queued"]);
  await world.sh("FIRST=idle rimz agents claude -w t --detach");
  await (await dial(world)).shows("@claude", "got: remember me");
});

test("a message that is delivered or dropped on a full disk is not delivered by the next server", async ({ world }) => {
  const room = await launchPuppet(world);
  await launch(world, "claude", "-w", "u");
  await world.json("message", "@claude#t", "once");
  await world.json("message", "@claude#u", "never");
  await failWrites(world, room);
  await room.send("@claude#t", "!idle");
  await room.shows("@claude#t", "got: once");
  await room.request("pane.close", { address: "@claude#u" });
  process.kill(room.pid, "SIGKILL");
  await room.closed;
  expect((await world.json("message", "list")).messages).toMatchObject([
    { state: "delivered", deliveredAt: expect.any(String) },
    { state: "dropped" },
  ]);

  await world.sh("FIRST=idle rimz agents claude -w t --detach");
  expect((await world.json("message", "@claude", "next")).messages).toMatchObject([{ id: "m3" }]);
  const next = await dial(world);
  await next.shows("@claude", "got: next");
  expect(await next.capture("@claude")).not.toContain("once");
});

test("Enter is held back for as long as the delivery cannot be stored", async ({ world }) => {
  const room = await launchPuppet(world);
  await world.json("message", "@claude", "held");
  const obstacle = join(dirname(room.paths.log), "messages/m1.delivered.json");
  await world.sh(`mkdir '${obstacle}'`);
  await room.send("@claude", "!idle");
  await expect.poll(() => world.read(room.paths.log)).toContain("EISDIR");
  expect(await room.capture("@claude")).not.toContain("got: held");
  await world.sh(`rmdir '${obstacle}'`);
  await room.shows("@claude", "got: held");
});

test("no message is typed into the shell that an agent left", async ({ world }) => {
  const room = await launchPuppet(world);
  const waiting = world.failure("message", "@claude", "touch queued", "--wait");
  await expect.poll(() => states(world)).toEqual(["queued"]);
  await room.send("@claude", "quit");
  expect(await waiting).toMatchObject({ exitCode: 5, code: "NO_LIVE_AGENT" });
  expect(await world.failure("message", "@claude", "touch late", "--steer")).toMatchObject({ code: "NO_LIVE_AGENT" });
  await room.send("@claude", "ls; echo $((6 * 7))");
  await room.shows("@claude", "42");
  expect(await room.capture("@claude")).not.toMatch(/queued|late/);
  await room.request("pane.close", { address: "@claude" });
  expect(await states(world)).toEqual(["dropped"]);
});

test("@all from an agent reaches the other agents of its channel", async ({ world }) => {
  world.script("claude", "read -r; rimz message @all hello; exec cat");
  const room = await launch(world, "claude,codex,term", "-w", "t");
  await launch(world, "codex", "-w", "u");
  await room.send("@claude", "");
  await room.shows("@codex#t", "codex got: hello");
  expect((await world.json("message", "list")).messages).toMatchObject([
    { from: "@claude#t", handle: "codex", channel: "t" },
  ]);
});

test("an empty, endless or unreadable message is refused", async ({ world }) => {
  expect(await world.failure("message", "@claude", " \x07")).toMatchObject({
    code: "USAGE",
    message: "the message is empty",
  });
  expect((await world.failure("message", "@claude", "--file", "/dev/zero")).message).toContain("at most");
  expect(await world.failure("message", "@claude", "--file", "absent")).toMatchObject({ exitCode: 3 });
});

test("a stored message of version 1 opens", () => {
  expect(messageFormat.read(join(PROJECT, "test/fixtures/records/message.json"))).toMatchObject({
    id: "m7",
    state: "queued",
  });
});

test("a message waits for an agent that loads in silence and discards what was typed meanwhile", async ({ world }) => {
  world.script(
    "claude",
    `while ((SECONDS < 6)); do :; done; while read -rt 0.01; do :; done; echo prompt; read -r line; echo "got: $line"; exec cat`,
  );
  const room = await launch(world, "claude");
  await world.json("message", "@claude", "hello");
  await room.shows("@claude", "got: hello");
});

test("an agent that never prints anything still gets its messages", async ({ world }) => {
  world.script("claude", 'exec cat > "$ROOT/got"');
  await launch(world, "claude");
  await world.json("message", "@claude", "hello");
  await expect.poll(() => world.read("got")).toBe("hello\n");
});

test("--wait returns with a code of its own when the agent is or becomes blocked", async ({ world }) => {
  world.script("claude", `${REPORT}report idle; echo ready; read -r; report working; report blocked; exec cat`);
  await launch(world, "claude");
  for (const state of ["delivered", "queued"]) {
    expect(await world.failure("message", "@claude", "deploy", "--wait")).toMatchObject({
      exitCode: 6,
      code: "AGENT_BLOCKED",
      message: expect.stringContaining(`the message is ${state}`),
    });
  }
});
