import { parseKey } from "../../src/base/keys.ts";
import { Field } from "../../src/cli/screen/field.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch, PREFIX, recorder } from "./support.ts";

const lacks = (client, text) => expect.poll(client.screen).not.toContain(text);

test("a key of the user's runs a command in the focused tree, in a popup that can be set aside", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  const commands = {
    g: 'echo "in $PWD of $RIMZ_WORKTREE_NAME."; read -r line; echo "$line" >> "$ROOT/read"',
    z: "echo quick-$((1 + 1))",
    y: 'echo >> "$ROOT/runs"; echo run-$(($(wc -l < "$ROOT/runs")))',
    1: "echo broken; read -r; exit 3",
    s: "echo stolen",
  };
  const settings = { commands, keys: { sidebar: "s" } };
  let client = await attach(world, { settings });
  client.command("g");
  await client.sees(`in ${world.tree("t")} of t.`);
  client.type("half");
  await client.sees("half");
  client.command("Pbeneath\r");
  await client.sees("claude got: beneath");
  client.command("g");
  await client.sees("half");
  client.close();

  client = await attach(world, { settings });
  client.click(await client.sees("[echo "));
  client.type(" and half\r");
  await expect.poll(() => world.read("read")).toBe("half and half\n");
  await lacks(client, "╭");

  client.command("z");
  await client.sees("quick-2");
  await client.sees("Enter closes this");
  client.type("x\r");
  client.command("y");
  await client.sees("run-1");
  await client.sees("Enter closes this");
  client.command("P");
  client.command("y");
  await client.sees("run-2");
  await client.sees("Enter closes this");
  client.type("\r");
  client.command("1");
  await client.sees("│broken");
  client.type("\r");
  await client.sees("exited with 3");
  client.type("\r");
  client.command("s");
  await expect.poll(async () => (await client.pane("@claude#t")).rect.x).toBe(0);
  client.command("g");
  await client.sees("of t.");
  client.command("xy");
  await lacks(client, "╭");
  client.command("?");
  await expect.poll(client.screen).toMatch(/z +echo quick/);
  expect(await client.capture("@claude#t")).not.toMatch(/half|got: x/);
});

test("a tree is started, checked and landed by key", async ({ world }) => {
  world.config('[check]\ncommand = "test -e new.txt"\n');
  world.script("codex", "printf '\\033]7501;state=idle\\033\\\\'; echo codex is ready; exec cat");
  const window = await world.window("rimz agents claude", { columns: 100, rows: 30 });
  await window.sees("claude is ready");
  await window.press("C-Space", "C");
  await window.sees("#app has no tree of rimz's to check");
  await window.press("C-Space", "N");
  await window.sees(/Layout +claude/);
  await window.type("--root=x is $(wrong)");
  await window.press("a", "c", "Left", "b", "Escape");
  await window.sees("Escape again");
  await window.press("Tab", "C-u");
  await window.type("codez");
  await window.sees("`codez` has no agent");
  await window.press("BSpace", "x", "Tab");
  await window.type("fix");
  await window.sees("codex is ready");
  expect(world.started("codex").args.at(-1).trim()).toBe("--root=x is $(wrong)\nabc");
  expect(world.started("codex").env.PWD).toBe(world.tree("fix"));
  await expect.poll(() => window.screen()).not.toContain("╭");

  await world.sh('commit "$TREES/fix" new.txt work; rimz pane close "@claude#app"');
  await window.press("C-Space", "C");
  await window.sees(/passed +fix/);
  await window.sees("next: rimz land fix");
  await window.sees("Enter closes this");
  await window.press("Enter", "C-Space", "M");
  await window.sees("Go on, and land fix on main?");
  await window.type("y");
  await window.sees("Close the idle panes of fix");
  await window.type("y");
  await window.sees("Enter closes this");
  expect([world.read("app/new.txt"), world.exists(world.tree("fix"))]).toEqual(["work\n", false]);
  await window.press("Enter");
  await window.sees("ready>");
});

test("a field edits by what people see as one character", () => {
  const field = new Field("", { hasLines: true });
  const press = (...keys) => keys.forEach((key) => field.press(parseKey(key)));
  field.insert("one 👨‍👩‍👧\r\n\x1b日本語 two");
  press("ctrl+w", "home", "backspace", "backspace", "right");
  expect(field.text).toBe("one 日本語 ");
  expect(field.wrapped(7)).toEqual({ rows: ["one 日", "本語 "], cursor: { x: 6, y: 0 } });
  field.insert("\nab");
  expect([field.moveByLine(1), field.moveByLine(-1)]).toEqual([false, true]);
  press("delete", "end", "!");
  expect(field.text).toBe("on 日!\nab本語 ");
});

test("a pane that is attached alone has the whole terminal and every key", async ({ world }) => {
  world.script("codex", recorder("\\033[?1000h\\033[?1006h"));
  const room = await launch(world, "claude,codex", "-w", "t");
  const { id } = await room.pane("@codex#t");
  const alone = await attach(world, { columns: 90, rows: 20, pane: id, alone: true });
  expect(await alone.sees("recording")).toEqual({ x: 0, y: 0 });
  expect(alone.screen().trim()).toBe("recording");
  expect((await room.pane(id)).rect).toMatchObject({ width: 90, height: 20 });
  await room.request("pane.focus", { address: "@claude#t" });
  alone.type(`${PREFIX}d`);
  alone.click({ x: 4, y: 2 });
  await expect.poll(() => world.read("got")).toBe("\0d\x1b[<0;5;3M\x1b[<0;5;3m");

  const framed = await attach(world, { columns: 100, rows: 40 });
  expect((await room.pane(id)).rect).toMatchObject({ width: 50, height: 20 });
  framed.command("z");
  await expect.poll(async () => (await room.pane(id)).rect).toMatchObject({ width: 90, height: 20 });
  const detached = new Promise((resolve) => alone.on("detached", resolve));
  await room.request("pane.close", { address: id });
  expect(await detached).toMatchObject({ reason: "empty" });

  const window = await world.window("rimz attach --pane '@all#nowhere'; rimz attach --pane '@claude#t'");
  await window.sees("claude is ready");
  expect((await window.screen()).trim()).toBe("claude is ready");
});

test("on a small terminal a popup takes the panes' whole area, and a long notice is shown to its end", async ({
  world,
}) => {
  await launch(world, "claude", "-w", "t");
  const notice = `${"a long note ".repeat(12)}; run the-fix`;
  const client = await attach(world, { columns: 100, rows: 30, notice, settings: { commands: { g: "echo shown" } } });
  await client.sees("run the-fix");
  client.command("g");
  await client.sees("│shown");
  expect(client.screen()).toMatch(/^╭─ echo shown ─+╮\n│shown +│\n/);
});
