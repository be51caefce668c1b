// Tasks among code that is not the user's own, or with an agent that is confined.
import { testIn } from "../sandbox/confined.ts";
import { expect, test } from "../support/test.ts";
import { openPullRequest } from "../worktree/pull-request/forges.ts";
import { OBEY, until, withTasks } from "./support.ts";

testIn("sandbox")(
  "a confined task is checked and followed so, and its environment is on no disk",
  async ({ world }) => {
    const check = "test -e mended && test $RIMZ_ISOLATION = sandbox";
    const { add, wait } = withTasks(world, `[isolation]\npass-env = ["REPO", "TOKEN"]\n[check]\ncommand = "${check}"`);
    world.program("claude", `#!/bin/bash\n${OBEY}`);
    const prompt = "touch $REPO/escaped; test -e one && echo > mended; echo ${#TOKEN} > one";
    await world.sh(`TOKEN=hush-$((6 * 7)) rimz task add '${prompt}' --agent claude --isolation sandbox --tries 2`);
    await add("echo $RIMZ_ISOLATION > two", "--after", "t1", "-w", "next");
    expect(await wait()).toMatchObject([{ state: "done", tries: 2 }, { state: "done" }]);
    expect(await world.sh("git show next:one next:two")).toBe("7\nsandbox");
    expect(world.exists("app/escaped")).toBe(false);
    expect((await world.run("grep", ["-rl", "hush-42", world.root])).stdout).toBe("");
  },
);

test("tasks on a stranger's pull request need its user's word, take turns, and run no check", async ({ world }) => {
  const { add, wait } = withTasks(world, '[check]\ncommand = "touch $ROOT/checked"');
  await openPullRequest(world, { fork: true });
  const refusal = await world.failure("task", "add", "true", "--agent", "claude", "--from-pr", "42");
  expect(refusal).toMatchObject({ code: "NEEDS_CONFIRMATION", hint: expect.stringContaining("--isolation") });
  await add(`echo 1 >> n; ${until("go")}; echo 2 >> n`, "--from-pr", "42", "--trust-pr");
  await add("echo 3 >> n", "--from-pr", "https://github.com/acme/app/pull/42", "--trust-pr");
  await wait(await add("true"));
  world.write("go", "");
  expect(await wait("t1", "t2")).toMatchObject([{ state: "done" }, { state: "done" }]);
  expect(world.read(world.tree("pr-42", "n"))).toBe("1\n2\n3\n");
  expect(world.exists("checked")).toBe(false);
});

test("a task does not start in a stranger's tree that has come since it was added", async ({ world }) => {
  const { add, wait } = withTasks(world, "[tasks]\njobs = 1");
  await openPullRequest(world, { fork: true });
  await add(until("go"));
  await add("touch $ROOT/ran", "-w", "pr-42");
  await world.sh("rimz worktree new --from-pr 42; touch $ROOT/go");
  expect(await wait("t2")).toMatchObject([{ state: "failed", reason: expect.stringContaining("a stranger's") }]);
  expect(world.exists("ran")).toBe(false);
});
