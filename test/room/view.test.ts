import { expect, test } from "../support/test.ts";
import { attach, clipboardOf, FLOODER, launch, PREFIX, recorder, REPORT } from "./support.ts";

const widthOf = async (room, address) => (await room.pane(address)).rect.width;

test("a pane is drawn at its rect, and the focus moves by key and by click", async ({ world }) => {
  await launch(world, "claude,codex+gemini");
  const client = await attach(world);
  const at = await client.sees("gemini is ready");
  expect((await client.pane("@gemini")).rect).toMatchObject(at);
  client.command("\x1b[C");
  client.type("right\r");
  await client.sees("codex got: right");
  client.click(at);
  expect(await client.focused()).toBe("gemini");
  client.command("h");
  client.command("l");
  expect(await client.focused()).toBe("gemini");
});

test("borders move by key and by dragging", async ({ world }) => {
  await launch(world, "claude,codex+gemini");
  const client = await attach(world);
  const { x, width } = (await client.pane("@claude")).rect;
  client.drag({ x: x + width, y: 5 }, { x: x + width - 9, y: 6 });
  expect(await widthOf(client, "@claude")).toBe(width - 9);
  client.command("LL");
  expect(await widthOf(client, "@claude")).toBe(width - 1);
  const { rect } = await client.pane("@gemini");
  client.drag({ x: rect.x + 3, y: rect.y - 1 }, { x: rect.x + 3, y: 9 });
  expect((await client.pane("@gemini")).rect.y).toBe(10);
});

test("split, zoom, stack and close", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  const client = await attach(world);
  const whole = await widthOf(client, "@claude");
  client.command('|echo "in $PWD"\r');
  await client.shows("@term#t", `in ${world.tree("t")}`);
  client.command("z");
  expect(await widthOf(client, "@term")).toBe(whole);
  await expect.poll(client.screen).not.toContain("claude is ready");
  client.command("s");
  const title = await client.sees("@term#t");
  await client.sees("@term-2#t");
  expect(client.screen().split("\n")[title.y + 1]).toContain("@term-2#t");
  client.command("xn");
  expect(await client.panes()).toHaveLength(3);
  client.command("xy");
  expect((await client.panes()).map(({ handle }) => handle)).toEqual(["claude", "term"]);
});

test("each launch is a tab, reached by key, list and sidebar", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  const client = await attach(world);
  await launch(world, "codex", "-w", "feat/u");
  await client.sees("#feat-u");
  client.command("n");
  await client.sees("codex is ready");
  client.command("1");
  await client.sees("claude is ready");
  client.command("wcod\r");
  await client.sees("codex is ready");
  client.click(await client.sees("#t"));
  await client.sees("claude is ready");
});

test("the sidebar follows a tree's branch and stage, and folds away when narrow", async ({ world }) => {
  world.script("claude", `${REPORT} report idle; exec cat`);
  await launch(world, "claude", "-w", "feat/u");
  const client = await attach(world);
  await expect.poll(client.screen).toMatch(/#feat-u +empty.*\n +feat\/u/);
  await world.sh('commit "$TREES/feat-u" new.txt work');
  await expect.poll(client.screen).toMatch(/#feat-u +review/);
  await world.sh("squash feat/u");
  await expect.poll(client.screen).toMatch(/#feat-u +landed/);
  client.resize(80, 24);
  expect((await client.pane("@claude")).rect).toEqual({ x: 0, y: 1, width: 80, height: 22 });
  client.command("b");
  await expect.poll(client.screen).toMatch(/#feat-u +landed/);
});

test("the hint line and the help follow rebound keys", async ({ world }) => {
  world.script("claude", recorder());
  await launch(world, "claude");
  const client = await attach(world, { settings: { prefix: "C-a", keys: { detach: "z" } } });
  await client.sees("recording");
  await client.sees("Ctrl-a then z detach");
  client.type("\x01?");
  await expect.poll(client.screen).toMatch(/z +detach; the panes run on/);
  expect(client.screen()).not.toContain("zoom this pane");
  client.type(`q${PREFIX}d\x01\x01`);
  await expect.poll(() => world.read("got")).toBe("\0d\x01");
  const detached = new Promise((resolve) => client.on("detached", resolve));
  client.type("\x01z");
  expect(await detached).toMatchObject({ reason: "detached" });
});

test("a key that is no key is refused with its line", async ({ world }) => {
  expect((await world.failure("config", "set", "room.commands.gg", "tig")).message).toContain("expected a key");
  world.config('[room]\nmouse = true\nprefix = "Hyper-q"\n');
  expect(await world.failure("config", "get")).toMatchObject({
    code: "INVALID_CONFIG",
    message: expect.stringMatching(/:3.*room\.prefix/s),
  });
});

test("mouse reports and focus events reach a program that asks, in its own coordinates", async ({ world }) => {
  world.script("codex", recorder("\\033[?1000h\\033[?1006h\\033[?1004h"));
  await launch(world, "claude,codex");
  const client = await attach(world);
  const { x, y } = await client.sees("recording");
  client.click({ x: x + 4, y: y + 2 });
  client.command("h");
  await expect.poll(() => world.read("got")).toBe("\x1b[I\x1b[<0;5;3M\x1b[<0;5;3m\x1b[O");
});

test("the wheel scrolls back, and typing returns to the program", async ({ world }) => {
  world.script("claude", "seq -f 'line-%g.' 200; exec cat");
  await launch(world, "claude");
  const client = await attach(world);
  const at = await client.sees("line-200.");
  for (let notch = 0; notch < 99; notch++) client.mouse(64, at);
  await client.sees("line-1.");
  client.type("typed\r");
  await client.sees("typed");
});

test("search, select and copy by keyboard", async ({ world }) => {
  world.script("claude", "echo 'the Needle is here now'; seq 9000; exec cat");
  await launch(world, "claude");
  const client = await attach(world);
  await client.sees("9000");
  client.command("/needle\r");
  await client.sees("the Needle");
  client.type("wveey");
  await expect.poll(() => client.output).toContain(clipboardOf("is here"));
  client.command("]");
  await client.shows("@claude", "9000\nis here");
});

test("a selection by mouse stays inside its pane", async ({ world }) => {
  world.script("claude", "echo 'open (src/a.ts) now'; echo second; exec cat");
  await launch(world, "claude,codex");
  const client = await attach(world);
  await client.sees("second");
  const path = await client.sees("src/a.ts");
  client.drag(path, { x: 135, y: path.y + 1 });
  await expect.poll(() => client.output).toContain(clipboardOf("src/a.ts) now\nsecond"));
  for (const _ of [1, 2]) client.click({ ...path, x: path.x + 2 });
  await expect.poll(() => client.output).toContain(clipboardOf("src/a.ts"));
});

test("bells and clipboard writes are forwarded, and nothing else that a pane prints", async ({ world }) => {
  world.script(
    "claude",
    `read -r; printf '\\033]52;c;?\\a\\033]1337;evil\\a\\033Pevil\\033\\\\\\033[21t\\033]2;a title\\a\\033]52;c;aGk=\\a\\afinished'; exec cat`,
  );
  await launch(world, "claude");
  const client = await attach(world);
  client.type("\r");
  await client.sees("finished");
  await client.sees("a title");
  expect(client.output).toContain(clipboardOf("hi"));
  expect(client.output.replace(/\x1b\][^\x07]*\x07/g, "")).toContain("\x07");
  expect(client.output).not.toMatch(/evil|52;c;\?|\[21t/);
});

test("a tab fits the smallest client that looks at it, down to one cell", async ({ world }) => {
  await launch(world, "claude,codex+term/term");
  const large = await attach(world);
  const width = await widthOf(large, "@claude");
  const small = await attach(world, { columns: 60, rows: 20 });
  small.type("both\r");
  for (const client of [large, small]) await client.sees("claude got: both");
  small.resize(1, 1);
  for (const key of "?w[z|b") small.command(key);
  await small.request("server.status", {});
  small.close();
  large.command("xy");
  await expect.poll(() => widthOf(large, "@claude")).toBe(width);
  expect(world.read(large.paths.log)).not.toContain("Error");
});

test("a stalled client slows nobody, is not sent what it missed, and is repainted", async ({ world }) => {
  world.script("codex", FLOODER);
  await launch(world, "claude,codex");
  const [stalled, live] = [await attach(world), await attach(world)];
  stalled.socket.pause();
  await expect.poll(() => live.output.length, { timeout: 120_000 }).toBeGreaterThan(600_000);
  live.type("still here\r");
  await live.sees("claude got: still here");
  world.write("stop", "");
  await live.sees("the-end");
  stalled.socket.resume();
  await expect.poll(() => stalled.screen() === live.screen()).toBe(true);
  expect(stalled.output.length).toBeLessThan(live.output.length / 2);
});

test("keys work in a Cyrillic layout, and text stays as it was typed", async ({ world }) => {
  await launch(world, "claude,codex");
  const client = await attach(world, { settings: { keys: { "focus-left": "я" } } });
  client.command("д");
  expect(await client.focused()).toBe("codex");
  client.command("я");
  expect(await client.focused()).toBe("claude");
  const width = await widthOf(client, "@claude");
  client.command("Д");
  expect(await widthOf(client, "@claude")).toBe(width + 4);
  // Greek λ, which only the terminal can place.
  client.command("\x1b[955::108u");
  client.command("хй");
  client.type("да\r");
  await client.sees("codex got: да");
  client.command("чн");
  expect((await client.panes()).map(({ handle }) => handle)).toEqual(["claude"]);
});
