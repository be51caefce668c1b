import { expect, test } from "../support/test.ts";
import { followEvents, until, withTasks } from "./support.ts";

const loops = async (world) => (await world.json("loop", "list")).loops;

test("a loop that cannot work is refused", async ({ world }) => {
  const { loop } = withTasks(world);
  await loop("ok", "true", "--cron", "0 3 * * 1-5");
  const cases = [
    [["ok", "--every", "1h"], 5],
    [["../up", "--every", "1h"], 2],
    [["none"], 2],
    [["both", "--every", "1h", "--signal", "x"], 2],
    [["fast", "--every", "10ms"], 2],
    [["never", "--cron", "0 0 31 2 *"], 2],
    [["odd", "--signal", "a b"], 2],
  ];
  for (const [[name, ...flags], exitCode] of cases)
    expect(await world.failure("loop", "add", name, "x", "--agent", "claude", ...flags), name).toMatchObject({
      exitCode,
    });
  expect(await loops(world)).toMatchObject([{ name: "ok", paused: false, lastTask: null }]);
});

test("a loop keeps the room up, and three failures in a row pause it", async ({ world }) => {
  const { loop, states } = withTasks(world);
  await loop("bad", "exit 3", "--every", "1s");
  await expect.poll(async () => (await loops(world))[0].paused, { timeout: 60_000 }).toBe(true);
  expect(await states()).toBe("failed failed failed");
  await expect.poll(async () => (await world.json("server", "status")).running).toBe(false);
  expect((await world.rimz("status")).stdout).toMatch(
    /t1, t2, t3 +failed +the agent exited with 3.*\nloop bad +paused +its last 3 tasks failed/,
  );
  expect(await world.json("loop", "resume", "bad")).toMatchObject({ paused: false, failures: 0 });
});

test("with no room, a missed schedule fires once, and a waiting signal too", async ({ world }) => {
  const { loop, wait } = withTasks(world);
  await loop("hourly", "true", "--every", "1h");
  await loop("greet", "true", "--signal", "worktree.created");
  await world.json("server", "restart");
  expect((await world.json("server", "stop")).stopped).toBe(true);
  expect((await world.json("loop", "run", "--due")).firings).toEqual([]);
  expect((await world.json("server", "status")).running).toBe(false);
  await world.sh(
    `sed -i.old 's/"next": ".*"/"next": "2020-01-01T00:00:00.000Z"/' .git/rimz/loops/hourly.json; rimz worktree new t`,
  );
  expect((await world.json("loop", "run", "--due")).firings).toHaveLength(2);
  expect((await world.json("loop", "run", "--due")).firings).toEqual([]);
  expect(await wait()).toMatchObject([{ state: "done" }, { state: "done" }]);
  expect(Date.parse((await loops(world))[1].next) - Date.now()).toBeGreaterThan(3_000_000);
});

test("a signal fires a loop in the loop's environment, unless its guard or its last task stands in the way", async ({
  world,
}) => {
  const { wait, log } = withTasks(world);
  const events = await followEvents(world);
  await world.sh(
    `WORD=mine rimz loop add fix '${until("go")}; echo "[$WORD]"' --agent claude --signal ci.red --if 'test -e $ROOT/$WORD-$RIMZ_SIGNAL'`,
  );
  await world.sh(
    "rimz events emit ci.red; touch $ROOT/mine-ci.red; rimz events emit other; rimz events emit ci.red; rimz events emit ci.red",
  );
  await world.sh("rimz loop pause fix; touch $ROOT/go; rimz task wait; rimz events emit ci.red");
  expect(await wait()).toMatchObject([{ loop: "fix", state: "done" }]);
  expect(await log("t1")).toContain("[mine]");
  expect(events().filter(({ type }) => type.startsWith("loop"))).toMatchObject([
    { type: "loop.added" },
    { type: "loop.skipped", reason: "--if said no (exit status: 1)" },
    { type: "loop.fired", task: "t1" },
    { type: "loop.skipped", reason: "its task t1 is unfinished" },
    { type: "loop.paused" },
  ]);
  expect(await world.sh("touch $ROOT/-; rimz loop run fix")).toBe("fix added t2");
});

test("each signal of rimz's own fires its loop, and nothing that a loop's task causes does", async ({ world }) => {
  const { loop, wait } = withTasks(world, '[check]\ncommand = "! test -e bad"');
  for (const signal of ["worktree.created", "worktree.removed", "check.failed", "land.done", "ping"])
    await loop(signal, "true", "--signal", signal);
  const prompt =
    "rimz events emit ping; test -e first && echo > bad || echo > first; rimz task add true --agent claude";
  await loop("busy", prompt, "--every", "1d", "--land");
  const causes = async () => (await wait()).map(({ loop }) => loop);
  await world.sh("rimz loop run busy; rimz task wait; rimz loop run busy");
  expect(await causes()).toEqual(["busy", null, "busy", null]);
  await world.sh(
    "rimz worktree new t; commit $TREES/t bad x; rimz check t || git -C $TREES/t rm -q bad; commit $TREES/t good x; rimz land t --yes",
  );
  expect((await causes()).slice(4).sort()).toEqual([
    "check.failed",
    "land.done",
    "worktree.created",
    "worktree.removed",
  ]);
});

test("a runaway loop's trees and records are bounded, and never at the cost of a file", async ({ world }) => {
  const { loop, wait, list } = withTasks(world);
  await loop(
    "busy",
    "test $RIMZ_TASK = t1 && echo report > .env || echo x > x",
    "--every",
    "1d",
    "--land",
    "--no-check",
  );
  await world.sh("rimz loop run busy; rimz task wait; rimz loop run busy; rimz task wait; rimz loop pause busy");
  const [report, { restoreId, ...record }] = ["t1", "t2"].map((id) =>
    JSON.parse(world.read(`app/.git/rimz/tasks/${id}.json`)),
  );
  const write = (number, task) =>
    world.write(`app/.git/rimz/tasks/t${number}.json`, JSON.stringify({ ...task, id: `t${number}` }));
  expect(world.exists(`app/.git/rimz/removed/${restoreId}`)).toBe(true);
  for (let number = 3; number <= 40; number++) {
    const name = `left-${number}`;
    if (number <= 12) await world.json("worktree", "new", name);
    const { id = "gone" } = JSON.parse(world.read(`app/.git/worktrees/${name}/rimz-worktree.json`) ?? "{}");
    write(number, { ...record, tree: { name, id } });
  }
  expect((await world.json("loop", "run", "busy")).firings).toMatchObject([
    { task: null, reason: expect.stringContaining("10 of its trees") },
  ]);
  await wait();
  await expect.poll(async () => (await list()).length).toBe(1 + 10 + 20);
  await expect.poll(() => world.exists(`app/.git/rimz/removed/${restoreId}`)).toBe(false);

  await world.sh("rimz worktree remove left-3; rimz loop resume busy");
  for (let number = 41; number <= 240; number++) write(number, report);
  await world.sh("rimz loop run busy; rimz task wait");
  await expect.poll(async () => (await loops(world))[0].reason).toContain("left ignored files in 201 restore records");

  const { reason, next } = (await list())[0];
  expect(reason).toBe("it left only ignored files: .env");
  expect(await world.sh(`${next} > /dev/null; cat $TREES/t1-busy/.env`)).toBe("report");
});

test.for(["--every 1h", "--signal ci.red"])(
  "a firing that a kill cuts short is not lost (%s)",
  async (trigger, { world }) => {
    const { loop, wait, killRoom } = withTasks(world);
    await loop("tidy", "true", ...trigger.split(" "), "--if", `echo >> $ROOT/asked; ${until("go")}`);
    await world.sh(`sed -i.old 's/"next": ".*"/"next": "2020-01-01T00:00:00.000Z"/' .git/rimz/loops/tidy.json`);
    const waking = world.rimz(...(trigger.includes("signal") ? ["events", "emit", "ci.red"] : ["task", "wait"]));
    await expect.poll(() => world.exists("asked")).toBe(true);
    expect((await world.json("loop", "run", "--due")).firings).toEqual([]);
    await killRoom();
    await waking;
    await world.sh("touch $ROOT/go");
    await expect.poll(() => world.sh("rimz loop run --due; rimz task list")).toContain("-tidy");
    expect(await wait()).toMatchObject([{ loop: "tidy", state: "done" }]);
  },
);
