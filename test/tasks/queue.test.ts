import { once } from "node:events";
import { processTable } from "../../src/base/process-table/index.ts";
import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";
import { until, withTasks } from "./support.ts";

test("what cannot work is refused when it is added, and starts no room", async ({ world }) => {
  const { list } = withTasks(world);
  world.write("big", "x".repeat(100_001));
  const cases = [
    [["x", "--agent", "cluade"], 3, "claude"],
    [["x"], 2, "--agent"],
    [[" ", "--agent", "claude"], 2, "empty"],
    [["x", "--agent", "claude", "--after", "t9"], 3, "no task"],
    [["x", "--agent", "claude", "--tries", "0"], 2, "--tries"],
    [["x", "--agent", "claude", "--land"], 2, "check.command"],
    [["x", "--agent", "claude", "--base", "nowhere"], 3, "nowhere"],
    [["x", "--agent", "claude", "-w", "a..b"], 2, "valid"],
    [["x", "--agent", "claude", "--pool", "-w", "t"], 2, "together"],
    [["--agent", "claude", "--file", `${world.root}/big`], 2, "100.0 KB"],
    [["--agent", "claude", "--file", "/dev/zero"], 2, "UTF-8"],
  ];
  for (const [words, exitCode, text] of cases) {
    const { message, hint, ...failure } = await world.failure("task", "add", ...words);
    expect([failure.exitCode, `${message} ${hint}`], words.join(" ")).toEqual([
      exitCode,
      expect.stringContaining(text),
    ]);
  }
  expect((await world.rimz("task", "add", "x", "--agent", "claude", "--dry-run")).stdout).toContain("acceptEdits");
  expect(await list()).toEqual([]);
  expect((await world.json("server", "status")).running).toBe(false);
});

test("a task gets its prompt as text, and its adder's environment, which never reaches the disk", async ({ world }) => {
  const { add, wait, log, trees } = withTasks(world, "[tasks]\njobs = 1");
  const first = await add(`${until("go")}; echo "[$TOKEN]"`);
  world.write("prompt.md", '\ufeffecho "[${#TOKEN}]"; printf %s "$prompt" > $ROOT/seen\r\n--help $(false)\r\n');
  await world.sh("TOKEN=hush-$((6 * 7))-hush rimz task add --agent claude --model m --file $ROOT/prompt.md -- --extra");
  expect((await world.run("grep", ["-rl", "hush-42", world.home, world.repo])).stdout).toBe("");
  await world.sh("git switch -qc other; commit . other.txt x; touch $ROOT/go");
  await wait();
  expect([await log(first), await log("2")]).toEqual([expect.stringContaining("[]"), expect.stringContaining("[12]")]);
  expect(world.read("seen")).toMatch(/^echo .*seen\n--help \$\(false\)$/);
  expect(world.started("claude").args.join(" ")).toMatch(/^-p .*--model m --permission-mode acceptEdits .*--extra --/);
  expect((await world.run("grep", ["-rl", "hush-42", world.home, world.repo])).stdout).toBe("");
  expect(await trees()).toEqual([]);
  await expect.poll(async () => (await world.json("server", "status")).running).toBe(false);
});

test("a running task shows in a pane, in status and in its log, and takes no keyboard", async ({ world }) => {
  const { add, wait } = withTasks(world, "[tasks]\njobs = 1");
  const id = await add(`echo live-$((6 * 7)); echo x > x; ${until("go")}; echo last`, "-w", "t");
  const window = await world.window("rimz attach");
  await window.sees("#t ");
  await add("true");
  const following = world.rimz("task", "log", id, "--follow");
  await expect.poll(async () => (await world.rimz("pane", "capture", "@claude#t")).stdout).toContain("live-42");
  await window.sees("t2 true");
  await window.type("touch typed-here");
  await expect.poll(() => world.exists("app/typed-here")).toBe(true);
  expect(await world.json("status")).toMatchObject({
    trees: [{ name: "t", stage: "working", agents: [{ handle: "claude", address: "@claude#t" }] }],
    outside: [],
    tasks: [{ state: "running", tree: "t" }, { state: "queued" }],
  });
  expect((await world.rimz("land", "t", "--commit", "--no-check", "--yes")).stdout).toContain(
    "task t1 is running there",
  );
  expect((await world.failure("task", "wait", "--timeout", "100ms")).code).toBe("TIMEOUT");
  world.write("go", "");
  expect((await following).stdout).toMatch(/live-42\nlast\n.*t1 done/);
  await wait();
  expect((await world.json("status")).trees).toMatchObject([{ name: "t", stage: "review", dirty: false }]);
});

test("a failure cancels what follows, a retry brings it all back, and each starts from the last", async ({ world }) => {
  const { add, wait, states } = withTasks(world);
  const first = await add(`${until("go")}; echo try >> one; test -e $ROOT/mended`, "-w", "first");
  const idle = await add("true", "--after", first);
  await add("cp one two", "-w", "last", "--after", idle);
  await world.sh("git switch -qc other; commit . other.txt x; touch $ROOT/go");
  expect(await wait()).toMatchObject([
    { state: "failed", exitCode: 1, next: "rimz task retry t1" },
    { state: "cancelled", next: "rimz task retry t1" },
    { state: "cancelled", next: "rimz task retry t1" },
  ]);
  expect((await world.failure("task", "retry", idle)).hint).toBe("rimz task retry t1");
  world.write("mended", "");
  expect((await world.json("task", "retry", first)).queued).toEqual(["t1", "t2", "t3"]);
  await wait();
  expect(await states()).toBe("done done done");
  expect(await world.sh("git show last:two; git ls-tree --name-only last other.txt")).toBe("try\ntry");
  expect((await world.failure("task", "retry", first)).message).toContain("is done");
});

test("a task follows work that its user has landed, and not work that was thrown away", async ({ world }) => {
  const { add, wait } = withTasks(world);
  const [kept, dropped] = [await add("echo 1 > kept", "-w", "kept"), await add("echo 1 > dropped", "-w", "dropped")];
  await wait();
  await world.sh("commit . moved x; rimz land kept --no-check --yes; rimz worktree remove dropped --force");
  const ids = [await add("cat kept", "--after", kept), await add("true", "--after", dropped)];
  expect(await wait(...ids)).toMatchObject([{ state: "done" }, { reason: expect.stringContaining("has not landed") }]);
});

test("tasks in one tree take turns, and a slot goes back to the pool", async ({ world }) => {
  const { add, wait } = withTasks(world);
  await add(`${until("go")}; echo 1 >> n`, "-w", "t");
  await add("echo 2 >> n", "-w", "t");
  await wait(await add("echo 3 > pooled", "--pool", "--land", "--no-check"));
  world.write("go", "");
  await wait();
  expect(await world.sh("git show t:n main:pooled")).toBe("1\n2\n3");
  expect(JSON.stringify(await world.json("pool", "status"))).toContain('"available"');
});

test("however a task is ended, its agent goes, its work stays and it does not run again", async ({ world }) => {
  const { add, wait, list, trees, states } = withTasks(world, "[tasks]\njobs = 4");
  const names = ["cancelled", "closed", "killed", "stopped"];
  for (const name of names) await add(`echo ran >> half; echo $$ > $ROOT/${name}; exec sleep 600`, "-w", name);
  await add("exec sleep 600", "--timeout", "200ms");
  await expect.poll(() => names.every((name) => world.read(name))).toBe(true);
  await world.json("task", "cancel", "t1");
  await world.json("pane", "close", "@claude#closed");
  const { panes } = await world.json("pane", "list");
  process.kill(panes.find(({ channel }) => channel === "killed").pid, "SIGKILL");
  await wait("t2", "t3", "t5");
  await expect.poll(() => processTable.one(Number(world.read("killed")))).toBeUndefined();
  await world.json("server", "stop");
  expect(await states()).toBe("cancelled cancelled interrupted interrupted failed");
  expect((await list())[4].reason).toBe("the agent was stopped after 200ms");
  await wait(await add("true"));
  expect(await trees()).toEqual(names);
  for (const name of names) {
    expect(world.read(world.tree(name, "half"))).toBe("ran\n");
    expect(processTable.one(Number(world.read(name)))).toBeUndefined();
  }
});

test("a task saves what it finds in a tree, keeps out of a busy one, and needs no branch to land on", async ({
  world,
}) => {
  const { add, wait } = withTasks(world);
  await world.sh(
    `rimz worktree new mine; rimz worktree new busy; echo draft > $TREES/mine/draft; echo carried > carried; git branch far; publish; git branch -D far`,
  );
  const busy = world.rimz("run", "-w", "busy", "--", "sh", "-c", `touch $ROOT/begun; ${until("go")}`);
  await expect.poll(() => world.exists("begun")).toBe(true);
  await add("rm draft; echo x > x", "-w", "mine");
  await add("echo x > x", "-w", "busy");
  await add("echo x > x", "--base", "origin/far");
  await add("test -e carried", "--carry");
  expect(await wait()).toMatchObject([
    { state: "done" },
    { reason: expect.stringContaining("busy is taken") },
    { state: "done" },
    { state: "done" },
  ]);
  const { id } = (await world.json("worktree", "history", "mine")).checkpoints.at(-1);
  expect(await world.sh(`rimz worktree rewind mine ${id} > /dev/null; cat $TREES/mine/draft; touch $ROOT/go`)).toBe(
    "draft",
  );
  await busy;
});

test("a restart waits for the task that runs, and holds the next one back", async ({ world }) => {
  const { add, wait, states } = withTasks(world, "[tasks]\njobs = 1");
  const before = 'rimz server status --json | grep -qw "$(cat $ROOT/pid)"';
  await add(`${until("go")}; ${before}`);
  await add(`! ${before}`);
  world.write("pid", String((await world.json("server", "status")).pid));
  await expect.poll(states).toBe("running queued");
  const restart = world.rimz("server", "restart");
  await once(restart.stderr, "data");
  world.write("go", "");
  expect((await restart).exitCode).toBe(0);
  expect(await wait()).toMatchObject([{ state: "done" }, { state: "done", tries: 1 }]);
});

test("gc clears finished tasks but those whose tree stands, and no id is used twice", async ({ world }) => {
  const { add, wait, list, log } = withTasks(world);
  await add("echo x > x");
  await add("echo gone");
  await wait();
  expect(await log("t2")).toContain("gone");
  expect(await world.sh("ls .git/rimz/removed")).toBe("");
  expect((await world.json("gc", "--all")).repositories[0].clearedTasks).toEqual([]);
  expect((await world.json("gc", "--dry-run")).repositories[0].clearedTasks).toEqual(["t2"]);
  await world.json("gc");
  expect(await list()).toMatchObject([{ id: "t1", tree: "t1-echo-x-x" }]);
  expect(await world.sh("ls .git/rimz/tasks")).toBe("counter.json\nt1.json\nt1.log");
  expect(await add("true")).toBe("t3");
});

test("the library adds, waits for, retries and cancels tasks", async ({ world }) => {
  withTasks(world);
  const module = `import * as rimz from "${PROJECT}/dist/lib/index.js";
    const { id } = await rimz.addTask(".", { prompt: "test -e x && sleep 600; echo > x; false", agent: "claude", worktree: "t" });
    const [failed] = await rimz.waitForTasks(".", [id]);
    console.log(JSON.stringify([failed, await rimz.retryTask(".", id), await rimz.cancelTask(".", id), ...(await rimz.listTasks("."))]))`;
  const { stdout } = await world.run(process.execPath, ["--input-type=module", "-e", module], { reject: true });
  expect(JSON.parse(stdout).map(({ state, tree }) => `${tree} ${state}`)).toEqual([
    "t failed",
    "t queued",
    "t cancelled",
    "t cancelled",
  ]);
});
