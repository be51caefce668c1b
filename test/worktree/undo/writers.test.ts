// Programs that write, or simply live, in a tree while it is removed or reset.
import { processTable } from "../../../src/base/process-table/index.ts";
import { expect, test } from "../../support/test.ts";
import { intercept, onceAt } from "../intercept.ts";

/** The tree's folder, under whichever name it has at that moment. */
const FOLDER = "$(find $TREES -mindepth 1 -maxdepth 1)";
const SAVING = '"tar -c"*';

/** Holds `local/log` open from outside the tree, and writes a last line when `$ROOT/go` appears. */
async function openWriter(world) {
  const script = "exec > $TREES/t/local/log; echo first; until [ -e $ROOT/go ]; do sleep 0.05; done; echo last";
  const ended = world.run("bash", ["-c", script]);
  await expect.poll(() => world.read(world.tree("t/local/log"))).toBe("first\n");
  return async () => {
    world.write("go", "");
    await ended;
  };
}

test("a file that is open for writing holds its tree, and one that is open for reading does not", async ({ world }) => {
  await world.sh(
    "rimz worktree new t; rimz worktree new u; mkdir $TREES/t/local; sleep 600 < $TREES/u/a.txt &> /dev/null &",
  );
  const finish = await openWriter(world);
  expect(await world.json("worktree", "sweep")).toMatchObject({
    kept: [{ name: "t", keepReasons: ["in-use"], holders: [{ label: "bash" }] }],
    removed: [{ name: "u" }],
  });
  await finish();
});

test("what is written to an open file after a forced removal comes back too", async ({ world }) => {
  await world.sh("rimz worktree new t; mkdir $TREES/t/local");
  const finish = await openWriter(world);
  expect((await world.rimz("worktree", "remove", "t", "--force")).stderr).toContain("still being written");
  await finish();
  expect(await world.sh("rimz worktree restore t > /dev/null; cat $TREES/t/local/log; ls -A $TREES")).toBe(
    "first\nlast\nt",
  );
});

test.for([
  ["a new ignored file", "local/late", "echo late > local/late"],
  ["a saved file", "local/notes", "echo late >> local/notes"],
  ["a clean file", "a.txt", "echo late >> a.txt"],
])("%s that is written during the save keeps the tree, or with force is saved", async ([, file, write], { world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/local/notes early");
  const run = intercept(world, onceAt(SAVING, `(cd ${FOLDER}; ${write})`));
  expect(await run(["worktree", "remove", "t"])).toMatchObject({ exitCode: 5, stderr: expect.stringContaining(file) });
  expect(world.read(world.tree("t", file))).toMatch(/late\n$/);

  await world.sh(`rmdir $ROOT/fired; echo between > $TREES/t/${file}`);
  expect((await run(["worktree", "remove", "t", "--force"])).exitCode).toBe(0);
  await world.json("worktree", "restore", "t");
  expect(world.read(world.tree("t", file))).toMatch(/late\n$/);
});

test("force does not remove what never holds still", async ({ world }) => {
  await world.json("worktree", "new", "t");
  const run = intercept(world, `[[ $line != ${SAVING} ]] || echo more >> ${FOLDER}/a.txt`);
  expect(await run(["worktree", "remove", "t", "--force"])).toMatchObject({
    exitCode: 5,
    stderr: expect.stringContaining("(a.txt); it cannot be saved, so it stays"),
  });
  expect(await world.row("t")).toMatchObject({ condition: "intact", keepReasons: ["dirty"] });
});

test.for([
  ["its save", SAVING, []],
  ["its forced save", SAVING, ["--force"]],
  ["its checkout", '*" checkout "*', []],
  ["its forced checkout", '*" checkout "*', ["--force"]],
])("a reset loses no file that is written during %s", async ([, moment, flags], { world }) => {
  // New ignore rules make even an unforced reset delete what git does not track.
  await world.sh(`rimz pool get; put $TREES/pool-1/local/notes early; commit . .gitignore cache/
    ${flags.length > 0 ? "echo edit >> $TREES/pool-1/a.txt" : ""}`);
  const run = intercept(world, onceAt(moment, "for file in new b.txt; do echo late >> $TREES/pool-1/$file; done"));
  await run(["pool", "return", "pool-1", ...flags]);
  expect(world.exists("fired")).toBe(true);
  await world.rimz("worktree", "restore", "pool-1", "--as", "back");
  expect(await world.sh("cat $TREES/*/new $TREES/*/b.txt $TREES/*/local/notes | grep -v '^[0-9]' | sort")).toBe(
    "early\nlate\nlate",
  );
});

test("a reset that deletes nothing leaves no record", async ({ world }) => {
  await world.sh("rimz pool get; put $TREES/pool-1/local/built x; echo other/ >> .gitignore; git commit -qam ignore");
  expect((await world.json("pool", "return", "pool-1")).returned).toMatchObject([{ restorable: false }]);
  expect(await world.sh("ls .git/rimz/removed $TREES/pool-1/local | grep -v :")).toBe("\nbuilt");
});

test("force first stops the tree's own panes, and nobody else's", async ({ world }) => {
  world.script("claude", "trap 'echo goodbye > last-words; exit' HUP; echo up; while :; do sleep 0.05; done");
  await world.sh("rimz agents claude,codex+term -w t --detach; rimz agents gemini -w u --detach");
  await world.json("pane", "wait", "@claude#t", "--text", "up");
  const pids = (await world.json("pane", "list")).panes.map(({ pid }) => pid);

  expect((await world.json("worktree", "remove", "t", "--force")).removed[0].saved).toEqual(["last-words"]);
  expect(pids.map((pid) => processTable.one(pid) !== undefined)).toEqual([false, false, false, true]);
  expect((await world.json("pane", "list")).panes).toMatchObject([{ handle: "gemini" }]);
});

test("force stops a headless run, which still answers its caller", async ({ world }) => {
  world.script("claude", "touch started; exec sleep 600");
  const run = world.rimz("agents", "claude", "go", "-p", "-w", "t", "--json");
  await expect.poll(() => world.exists(world.tree("t/started"))).toBe(true);
  await world.json("worktree", "remove", "t", "--force");
  expect(JSON.parse((await run).stdout)).toMatchObject({ exitCode: 143 });
});

test("of several restores at once, exactly one succeeds, and has the files", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/local/notes idea; rimz worktree remove t");
  const restores = await Promise.all(
    ["a", "b", "c"].map((name) => world.rimz("worktree", "restore", "t", "--as", name)),
  );
  expect(restores.map(({ exitCode }) => exitCode).sort((a, b) => a - b)).toEqual([0, 3, 3]);
  expect(await world.sh("cat $TREES/*/local/notes; ls $TREES | wc -l")).toMatch(/^idea\n *1$/);
});
