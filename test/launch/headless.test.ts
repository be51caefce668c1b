import { processTable } from "../../src/base/process-table/index.ts";
import { expect, test } from "../support/test.ts";
import { chosenArgs, started } from "./panes.ts";

const RUN = ["agents", "claude", "go", "-p", "-w", "t"];

test("-p prints only the agent's output, exits with its code, and reclaims the tree", async ({ world }) => {
  world.script("claude", 'echo "$RIMZ_HANDLE in $PWD"; echo oops >&2; exit 7');
  const { stdout, stderr, exitCode } = await world.rimz(...RUN);
  expect({ stdout, exitCode }).toEqual({ stdout: `claude in ${world.tree("t")}`, exitCode: 7 });
  expect(stderr).toBe(`oops\nrimz: removed clean tree ${world.tree("t")}`);
  expect(world.started("claude").args[0]).toBe("-p");
  expect((await world.json("server", "status")).running).toBe(false);
});

test("work that it leaves keeps the tree", async ({ world }) => {
  world.script("claude", "echo work > new.txt; echo done");
  expect(await world.json(...RUN)).toMatchObject({
    output: "done\n",
    worktree: { outcome: "kept", keepReasons: ["dirty"] },
  });
  expect(world.read(world.tree("t", "new.txt"))).toBe("work\n");
});

test("it reads piped input, and never sees the terminal", async ({ world }) => {
  world.script("claude", 'for fd in 0 1 2; do [ -t $fd ] && echo "terminal on $fd"; done; echo "read <$(cat)>"');
  expect(await world.sh("echo question | rimz agents claude -p")).toBe("read <question>");
  const window = await world.window("rimz agents claude go -p");
  await window.sees("read <>");
  expect(await window.screen()).not.toContain("terminal on");
});

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s ends the agent and its children, and the tree is still reclaimed", async ([signal, code], { world }) => {
  world.script("claude", 'sleep 600 & echo $! > "$ROOT/child"; exec sleep 600');
  const run = world.rimz(...RUN);
  await expect.poll(() => world.read("child")).toMatch(/\n/);
  expect((await world.row("t")).keepReasons).toEqual(["in-use"]);
  run.kill(signal);
  expect((await run).exitCode).toBe(code);
  expect(processTable.one(Number(world.read("child")))).toBeUndefined();
  expect(world.exists(world.tree("t"))).toBe(false);
});

test("an agent that dies of a signal gives 128 plus its number", async ({ world }) => {
  world.script("claude", "kill -9 $$");
  expect((await world.rimz(...RUN)).exitCode).toBe(137);
});

test("the tree that the caller only stands in is not reclaimed", async ({ world }) => {
  await world.json("worktree", "new", "t");
  await world.sh('cd "$TREES/t"; exec rimz agents claude go -p');
  expect(world.exists(world.tree("t"))).toBe(true);
});

test("--resume continues the last run's conversation, in any mode", async ({ world }) => {
  await world.rimz("agents", "claude-plan", "one", "-p");
  const [, , id] = (await started(world, "claude")).args;
  await world.rimz("agents", "claude", "two", "-p", "--resume");
  expect(chosenArgs(world.started("claude").args)).toEqual(["-p", "--resume", id, "--", "two"]);
});
