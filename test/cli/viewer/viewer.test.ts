import { attach, launch, REPORT } from "../../room/support.ts";
import { expect, test } from "../../support/test.ts";

const SIZE = { columns: 100, rows: 40 };
const listed = (world, name = "t") => world.json("review", "list", name);

test("it lists every kind of change, shows a file's content as text, and restores the terminal", async ({ world }) => {
  await world.sh(`commit . "old name" moved; commit . run.sh true; commit . gone bye; commit . .gitattributes 'gen/* linguist-generated'
    rimz worktree new t; cd $TREES/t; change . a.txt 2 committed; git mv "old name" "new näme"; chmod +x run.sh; rm gone
    printf 'x\\0y' > pic.png; put gen/out made; printf 'new \\033]0;hijacked\\a\\n' > z; change $REPO a.txt 2 theirs`);
  const window = await world.window('rimz review t; echo "exit-$?"', SIZE);
  await window.sees("new ␛]0;hijacked␇");
  const screen = await window.screen();
  for (const line of [
    /not checked\n conflicts with main in a\.txt/,
    /\+1 -1 +a\.txt\n/,
    /gen\/out +new file, generated\n/,
    /-1 +gone +deleted\n/,
    /new näme +renamed from old name\n/,
    /pic\.png +new file, binary\n/,
    /run\.sh +now executable\n/,
    /2 \+ committed/,
  ])
    expect(screen).toMatch(line);
  expect(screen).not.toContain("made");
  expect(await window.tmux("display", "-p", "#{pane_title}")).not.toContain("hijacked");

  await window.resize(9, 3);
  await window.press("h");
  await window.sees("Key");
  await window.press("q", "G", "c", "x");
  await window.sees(/^ +x$/);
  await window.resize(100, 40);
  await window.sees("Enter save");
  await window.press("C-c", "C-c", "q");
  await window.sees("exit-0");
  expect(await window.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}")).toBe("0 0 1");
});

test("a comment is made, outlives quitting, is edited and dropped, and e opens the editor at its line", async ({
  world,
}) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 2 retries=0");
  world.program("editor", `#!/bin/sh\necho "$@" > $ROOT/edited; echo by-hand >> "$2"`);
  const window = await world.window("export VISUAL=editor; rimz review t", SIZE);
  await window.sees("retries=0");
  await window.press("]", "c", "why $(this)", "C-j", "gone?", "Enter", "j", "j", "j", "c", "unfinished");
  await window.sees("unfinished");
  process.kill(Number(await world.sh(`pgrep -P ${await window.tmux("display", "-p", "#{pane_pid}")}`)), "SIGHUP");
  await expect
    .poll(async () => (await listed(world)).comments)
    .toMatchObject([
      { path: "a.txt", line: 2, side: "old", quote: "2", text: "why $(this)\ngone?" },
      { path: "a.txt", line: 2, side: "new", quote: "retries=0", text: "unfinished" },
    ]);

  await window.sees("ready>");
  await window.type("rimz review t");
  await window.sees("2 comments to send");
  await window.press("/", "gone", "Enter", "x", "y", "/", "unfin", "Enter", "c", "!", "Enter", "s");
  await window.sees("no agent is running in t");
  expect((await listed(world)).comments).toMatchObject([{ text: "unfinished!" }]);
  await window.press("k", "e");
  await window.sees("+ by-hand");
  expect(world.read("edited")).toBe(`+2 ${world.tree("t", "a.txt")}\n`);
});

test("edits that conflict are named, and a comment that cannot be saved stays in its box", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/a.txt ours; change . a.txt 2 theirs");
  const window = await world.window("rimz review t", SIZE);
  await window.sees("conflicts with main in a.txt");
  await window.press("]", "c", "precious");
  await window.sees("precious");
  await world.sh("mkdir .git/worktrees/t/rimz-review.json");
  await window.press("Enter");
  await window.sees("Not saved");
  await world.sh("rmdir .git/worktrees/t/rimz-review.json");
  await window.press("Enter");
  await window.sees("1 comment to send");
  expect((await listed(world)).comments).toMatchObject([{ text: "precious" }]);
});

test("what changed behind the screen is neither approved nor landed", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/read fine");
  const window = await world.window("rimz review t", SIZE);
  await window.sees("+ fine");
  await world.sh("put $TREES/t/sneaked evil");
  await window.press("a");
  await window.sees("not approved");
  await window.press("L");
  await window.sees("not landed");
  expect((await listed(world)).approved).toBe(false);
  await window.press("v");
  await window.sees("+ evil");
  expect(await window.screen()).not.toContain("fine");
});

test("with no name it walks through the trees that await review", async ({ world }) => {
  await world.sh(`for t in a b c empty; do rimz worktree new $t; done
    for t in a b c; do commit $TREES/$t $t work-of-$t; done; rimz review approve b`);
  const window = await world.window("rimz review", SIZE);
  await window.sees(/a +1 of 2/);
  await window.press("a", "J");
  await window.sees("work-of-c");
  await window.press("a");
  await window.sees("L lands it");
  await window.press("q");
  await window.sees("ready>");
  await window.type("rimz review");
  await window.sees("no tree awaits review");
});

test("a change is answered, reread, rewound, approved and landed without leaving the room", async ({ world }) => {
  world.config(`[check]\ncommand = "grep -q 3 retry"`);
  world.script(
    "claude",
    `${REPORT}report idle; echo ready; while IFS= read -r line; do
       case $line in *begin*) edit='echo retries=0 > retry; echo documented > notes';; *never*) edit='echo retries=3 > retry';;
         *wreck*) edit='rm retry notes';; *) continue;; esac
       report working; eval "$edit"; report done; done`,
  );
  const room = await launch(world, "claude", "-w", "t");
  await room.shows("@claude#t", "ready");
  const turns = async () =>
    (await world.json("worktree", "history", "t")).checkpoints.filter(({ agent, change }) => agent && change.files)
      .length;
  await world.json("message", "@claude#t", "begin");
  await expect.poll(turns).toBe(1);

  const client = await attach(world);
  client.command("R");
  client.click(await client.sees("retries=0"));
  client.type("cnever retries\rs");
  await client.sees("sent 1 comment to @claude#t");
  await expect.poll(turns).toBe(2);
  client.type("v");
  await client.sees("+ retries=3");
  expect(client.screen()).not.toContain("documented");

  await world.json("message", "@claude#t", "wreck");
  await expect.poll(turns).toBe(3);
  client.type("v");
  await client.sees("- documented");
  client.type("R");
  await client.sees("Rewind t to");
  client.type("\r");
  await client.sees("rewound to checkpoint");
  client.type("aL");
  await client.sees("Go on, and land t on main?");
  client.type("y\r");
  await expect.poll(() => world.read("app/retry")).toBe("retries=3\n");
  expect(world.read("app/notes")).toBe("documented\n");
});
