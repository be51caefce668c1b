import { expect, test } from "../support/test.ts";
import { attach, launch, REPORT } from "./support.ts";

/**
 * A full-screen agent that takes pastes. It logs each paste, each button that Enter presses and each prompt to
 * $ROOT/log. Ctrl-O opens and closes its dialog, and Esc puts the last prompt back. $LOOK picks its quirks.
 */
const AGENT = String.raw`
const { appendFileSync } = require("node:fs");
const look = process.env.LOOK ?? "";
const log = (line) => appendFileSync(process.env.ROOT + "/log", JSON.stringify(line) + "\n");
let [input, shown, last, field, transcript, isOpen] = ["", "", "", "", "", look.includes("open")];
function draw() {
  const rows = shown.match(/.{1,20}/g) ?? [""];
  const box = "╭──╮\r\n" + rows.map((row, at) => "│ " + (at ? "  " : "> ") + row.padEnd(20) + " │\r\n").join("") + "╰──╯\r\nhints\r\n";
  const dialog = look.includes("field") ? "Pick a model\r\n\r\n  search " + field : "Let it run?\r\n  Sure   Never\r\n";
  const prompt = look.includes("box") ? box : "> " + (look.includes("scroll") && shown.includes("\n") ? shown.slice(-9).replace("\n", "    ↑\n") : shown).replaceAll("\n", "\r\n  ");
  process.stdout.write("\x1b[H\x1b[2J" + transcript + (isOpen ? dialog : prompt));
}
process.stdin.setRawMode(true).setEncoding("utf8");
process.stdout.write("\x1b[?2004h\x1b]7501;state=idle\x1b\\");
draw();
let pending = "";
process.stdin.on("data", (data) => {
  pending += data;
  if (pending.lastIndexOf("\x1b[200~") > pending.lastIndexOf("\x1b[201~")) return;
  for (const [key, pasted] of pending.matchAll(/\x1b\[200~([^]*?)\x1b\[201~|[^]/g)) {
    if (pasted !== undefined) log("paste");
    if (key === "\x0f") isOpen = !isOpen;
    else if (isOpen) key === "\r" ? log("button") : (field += pasted ?? key);
    else if (key === "\x1b") input = shown = last;
    else if (key === "\x15") input = shown = "";
    else if (key === "\r" && look.includes("stubborn") && !input.endsWith("!")) (input += "!"), (shown += "!");
    else if (key === "\r") {
      if (look.includes("eager")) process.stdout.write("\x1b]7501;state=working\x1b\\");
      log("prompt: " + input);
      [last, input, shown, transcript] = [input, "", "", transcript + "answered\r\n"];
    } else {
      input += pasted ?? key;
      shown += pasted && look.includes("fold") ? "[Pasted text #1 +2 lines]" : (pasted ?? key);
      if (pasted && look.includes("race")) setTimeout(() => ((isOpen = true), draw()), 0);
    }
  }
  pending = "";
  draw();
});`;

async function start(world, look = "") {
  world.write("agent.cjs", AGENT);
  world.script("claude", `LOOK='${look}' exec node "$ROOT/agent.cjs"`);
  const room = await launch(world, "claude", "-w", "t");
  await room.shows("@claude", look.includes("open") ? "Let it run?" : ">");
  return withShorthands(world, room);
}

function withShorthands(world, room) {
  return Object.assign(room, {
    log: () =>
      (world.read("log") ?? "")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    press: (text) => room.request("pane.send", { address: "@claude", text }),
    message: (text, steer = false) => room.request("message.send", { address: "@claude", text, steer }),
    states: async () => (await world.json("message", "list")).messages.map(({ state }) => state),
    waitsFor: (reason) => expect.poll(async () => (await room.pane("@claude")).reason ?? "").toContain(reason),
  });
}

test("the receipt says delivered when the agent reports work on the message at once", async ({ world }) => {
  const room = await start(world, "eager");
  await room.becomes("@claude", "idle");
  expect((await room.message("go")).messages).toMatchObject([{ state: "delivered" }]);
});

test.for(["", "fold", "scroll", "box", "box fold"])(
  "a message is sent from an input that looks like %j",
  async (look, { world }) => {
    const room = await start(world, look);
    const text = "Is this right? [y/N]\n\n  日本語 and a line that is too long for any box\n```";
    for (const count of [1, 2]) {
      await room.message(text);
      await expect.poll(room.states).toEqual(Array(count).fill("delivered"));
    }
    await expect.poll(room.log).toEqual(["paste", `prompt: ${text}`, "paste", `prompt: ${text}`]);
  },
);

test("a dialog of any shape gets no Enter, and the paste is repeated only when it has gone", async ({ world }) => {
  const room = await start(world, "open");
  await room.message("Sure");
  await room.waitsFor("did not show");
  expect([(await room.pane("@claude")).status, await room.states(), room.log()]).toEqual([
    "blocked",
    ["queued"],
    ["paste"],
  ]);
  await room.press("\r\x0f");
  await expect.poll(room.log).toEqual(["paste", "button", "paste", "prompt: Sure"]);
  await expect.poll(room.states).toEqual(["delivered"]);
  await room.becomes("@claude", "idle");
});

test("a dialog that opens on top of the paste gets no Enter, and the paste is not doubled", async ({ world }) => {
  const room = await start(world, "race");
  await room.message("run the tests");
  await room.becomes("@claude", "blocked");
  expect(room.log()).toEqual(["paste"]);
  await room.press("\x0f");
  await expect.poll(room.log).toEqual(["paste", "prompt: run the tests"]);
});

test("a dialog's text field is not taken for the input", async ({ world }) => {
  const room = await start(world, "field");
  await room.press("\x0f");
  await room.message("opus");
  await room.waitsFor("a dialog covers the input");
  expect(room.log()).toEqual([]);
  await room.press("\x0f");
  await expect.poll(room.log).toEqual(["paste", "prompt: opus"]);
});

test("a message that Enter did not send is not called delivered until it has gone", async ({ world }) => {
  const room = await start(world, "stubborn");
  await room.message("see the notes");
  await room.waitsFor("waits for your Enter");
  expect([await room.states(), room.log()]).toEqual([["queued"], ["paste"]]);
  await room.press("\r");
  await expect.poll(room.states).toEqual(["delivered"]);
  expect(room.log()).toEqual(["paste", "prompt: see the notes!"]);
});

test("a last word that would open completions gets a space", async ({ world }) => {
  const room = await start(world);
  await room.message("ask @coder");
  await expect.poll(room.log).toEqual(["paste", "prompt: ask @coder "]);
});

test.for([
  ["sent", "", "\r", ["prompt: half a thought"]],
  ["cleared", "", "\x15", []],
  ["sent from a box", "box", "\r", ["prompt: half a thought"]],
])("a message waits until a draft is %s, and the sidebar says so", async ([, look, key, sent], { world }) => {
  const room = await start(world, look);
  const client = await attach(world);
  client.type("half a thought");
  await room.shows("@claude", "half a thought");
  await room.message("review is ready", true);
  await client.sees("   the draft to be sent");
  await expect(
    room.request("message.send", { address: "@claude", text: "two", wait: true, timeoutMs: 4000 }),
  ).rejects.toThrow("draft");
  expect([(await room.pane("@claude")).status, room.log()]).toEqual(["idle", []]);
  client.type(key);
  await expect.poll(room.log).toEqual([...sent, "paste", "prompt: review is ready", "paste", "prompt: two"]);
  await expect.poll(client.screen).not.toContain("waits");
});

test.for(["", "box"])("a cancelled prompt that is back in an input like %j does not run", async (look, { world }) => {
  const room = await start(world, look);
  await room.send("@claude", "drop it all");
  await room.shows("@claude", "answered");
  await room.press("\x1b");
  await room.shows("@claude", "drop it all");
  await room.message("hello");
  await room.waitsFor("draft");
  expect(room.log()).toEqual(["prompt: drop it all"]);
  await room.press("\x15");
  await expect.poll(room.log).toEqual(["prompt: drop it all", "paste", "prompt: hello"]);
});

test("a program that knows no pastes gets no newline, and one key at most, while it shows nothing", async ({
  world,
}) => {
  world.script(
    "claude",
    `${REPORT} stty -icanon -echo; report idle; echo "[y]es or [n]o"
    while IFS= read -rn1 -d '' key && [ "$key" != . ]; do printf %s "$key" >> "$ROOT/keys"; done
    stty icanon echo; echo thanks; exec cat > "$ROOT/got"`,
  );
  const room = withShorthands(world, await launch(world, "claude"));
  await room.shows("@claude", "[n]o");
  await room.message("say yes\n\nor no");
  await room.becomes("@claude", "blocked");
  expect(world.read("keys")).toBe("s");
  await room.press(".");
  await expect.poll(() => world.read("got")).toBe("say yes\n\nor no\n");
  await expect.poll(room.states).toEqual(["delivered"]);
});

test("a question on a line that echoes is not answered", async ({ world }) => {
  world.script(
    "claude",
    `${REPORT} report idle; read -rp 'Which branch goes? ' answer; echo "goes: $answer."; exec cat > "$ROOT/got"`,
  );
  const room = withShorthands(world, await launch(world, "claude"));
  await room.shows("@claude", "goes?");
  await room.message("main");
  await room.becomes("@claude", "blocked");
  await room.send("@claude", "none");
  await room.shows("@claude", "goes: none.");
  await expect.poll(() => world.read("got")).toBe("main\n");
});

test("a steer reaches a program that prints all the while", async ({ world }) => {
  world.script("claude", `${REPORT} report working; (while sleep 0.02; do echo busy; done) & exec cat > "$ROOT/got"`);
  const room = withShorthands(world, await launch(world, "claude"));
  await room.message("stop now", true);
  await expect.poll(() => world.read("got")).toBe("stop now\n");
});

test.for([true, false])("a kind that never echoes gets a message only if it says so: %s", async (saysSo, { world }) => {
  if (saysSo) world.config("agents.kinds.claude.echoes = false");
  world.script("claude", `${REPORT} stty -echo; report idle; echo ready; exec cat > "$ROOT/got"`);
  const room = withShorthands(world, await launch(world, "claude"));
  await room.message("hello");
  if (!saysSo) await room.becomes("@claude", "blocked");
  await expect.poll(() => world.read("got")).toBe(saysSo ? "hello\n" : "");
  await expect.poll(room.states).toEqual([saysSo ? "delivered" : "queued"]);
});

test.for([
  ["the same tree", "true", "delivered"],
  ["a later tree of its name", "rimz worktree remove t", "dropped"],
])("a queued message, in %s", async ([, between, state], { world }) => {
  world.script("claude", `${REPORT} report "\${FIRST:-working}"; exec cat >> "$ROOT/got"`);
  const room = withShorthands(world, await launch(world, "claude", "-w", "t"));
  await room.becomes("@claude", "working");
  await room.message("drop the tables");
  await world.sh(
    `rimz server stop; ${between}; FIRST=idle rimz agents claude -w t --detach; rimz message @claude hello`,
  );
  await expect.poll(room.states).toEqual([state, "delivered"]);
  await expect.poll(() => world.read("got")).toBe(state === "dropped" ? "hello\n" : "drop the tables\nhello\n");
});
