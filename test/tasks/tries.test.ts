import { findProgram } from "../../src/base/files.ts";
import { expect, test } from "../support/test.ts";
import { followEvents, OBEY, until, withTasks } from "./support.ts";

const CHECK = `[check]\ncommand = "if grep -rq broken --include=*.txt .; then echo complaint-$((6 * 7)); exit 1; fi"`;

test("a failed check goes back into the same conversation, and events tell of it all", async ({ world }) => {
  const { add, wait, trees } = withTasks(world, CHECK);
  world.script("claude", `echo "$*" | head -1 >> $ROOT/calls; ${OBEY}`);
  const events = await followEvents(world);
  await add("[[ $prompt = *complaint-4[2]* ]] && echo fixed > n.txt || echo broken > n.txt", "--tries", "3", "--land");
  expect(await wait()).toMatchObject([{ state: "done", tries: 2, landedOn: "main", path: null }]);
  expect(world.read("calls")).toMatch(/^-p --session-id (\S+) .*\n-p --resume \1 /);
  expect([world.read("app/n.txt"), await trees()]).toEqual(["fixed\n", []]);
  const types = events().flatMap(({ type }) => (/^(task|check|land)/.test(type) ? type : []));
  expect(types.join(" ")).toBe(
    "task.queued task.running check.failed check.passed land.left check.passed land.done task.done",
  );
});

test("out of tries it fails and keeps its tree, and a retry is told why", async ({ world }) => {
  const { add, wait, log } = withTasks(world, CHECK);
  const id = await add("[[ $prompt = *complaint-4[2]* ]] && echo fixed > n.txt || echo broken > n.txt", "-w", "t");
  expect(await wait()).toMatchObject([{ state: "failed", exitCode: 0, reason: "it fails the check (exit status: 1)" }]);
  expect(await log(id)).toContain("complaint-42");
  await world.json("task", "retry", id);
  expect(await wait()).toMatchObject([{ state: "done", tries: 2, landedOn: null }]);
  expect((await world.json("status")).trees).toMatchObject([{ stage: "review", check: { state: "passed" } }]);
});

test.for(["host", "sandbox"])("an agent that runs no git resolves a conflict, on %s", async (mode, { world, skip }) => {
  if (mode === "sandbox" && !findProgram("bwrap")) skip("needs bubblewrap");
  const script = `case $1 in
    *'conflicts in: a.txt'*) if [ -e ignored-once ]; then rm ignored-once; sed -i '/^[<=>]\\{7\\}/d' a.txt; else touch ignored-once; fi;;
    *) until [ -e go ]; do sleep 0.05; done; rm go; sed -i 3s/.*/mine/ a.txt;; esac`;
  const { wait, log } = withTasks(world, `${CHECK}\n[agents.commands]\nfixer = '''\n${script}'''`);
  await world.json("task", "add", "edit", "--agent", "fixer", "-w", "t", "--tries", "3", "--land", "--isolation", mode);
  await expect.poll(() => log("t1")).toContain("is working");
  await world.sh("change . a.txt 3 theirs; touch $TREES/t/go");
  expect(await wait(), await log("t1")).toMatchObject([{ state: "done", tries: 3, path: null }]);
  expect(await world.sh("sed -n 2,5p a.txt; git rev-list --merges --count main")).toBe("2\nmine\ntheirs\n4\n0");
});

test("conflict markers are never committed, and nothing lands with a task that was not to land", async ({ world }) => {
  const { add, wait } = withTasks(world, CHECK);
  await add(`${until("go")}; grep -q '^<' a.txt || sed -i 3s/.*/mine/ a.txt`, "-w", "t", "--tries", "2", "--land");
  await add("echo 1 > above", "--land", "--after", await add("echo 1 > below"));
  await expect.poll(() => world.exists(world.tree("t", "a.txt"))).toBe(true);
  await world.sh("change . a.txt 3 theirs; touch $ROOT/go");
  expect((await wait()).map(({ reason }) => reason)).toEqual([
    "the agent left conflicts in a.txt",
    "its work passed the check",
    expect.stringContaining("it could not land: it is stacked on t2"),
  ]);
  expect(await world.sh("git log -1 --format=%s main; git show t:a.txt | sed -n 3p")).toBe("write a.txt\nmine");
});
