import { expect, test } from "../support/test.ts";
import { CHECK, FIX, latest, swarm } from "./swarms.ts";

test("a candidate that deleted the failing test is merged only by name", async ({ world }) => {
  await world.sh(`commit . tests/test_a.sh '${CHECK}'; commit . tests/test_b.sh true`);
  const tests = "for t in tests/*; do sh $t || exit; done";
  const result = await swarm(world, { claude: "rm tests/test_a.sh" }, "--test-cmd", tests);
  expect(result).toMatchObject({ exitCode: 1, state: "evaluating", winner: null, candidates: [{ state: "ready" }] });
  expect((await world.rimz("swarm", "eval")).stdout).toContain("every green candidate is flagged");
  expect((await world.failure("swarm", "merge", result.task)).message).toContain("no winner");

  const record = `app/.git/rimz/swarms/${result.task}/task.json`;
  world.write(record, JSON.stringify({ ...JSON.parse(world.read(record)), state: "completed", winner: "c1" }));
  expect((await latest(world)).winner).toBeNull();
  expect(await world.rimz("swarm", "merge", "c1")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("deleted tests in tests/test_a.sh"),
  });
});

test("a candidate that runs fewer tests than the base does not win, and a purge leaves nothing of the count", async ({
  world,
}) => {
  await world.sh(`commit . suite.js "require('node:test')('one', () => {})"
    commit . more.js "require('node:test')('two', () => require('node:child_process').execSync('${CHECK}'))"
    commit . check 'node --test suite.js more.js'`);
  world.config(`[agents.worktree.hooks]\ncreated = "echo $RIMZ_WORKTREE_NAME >> $ROOT/made"`);
  const scripts = {
    claude: "echo 'node --test suite.js' > check",
    codex: "echo true > check",
    gemini: `${FIX}; seq 99 > c`,
  };
  const result = await swarm(world, scripts, "--test-cmd", "sh check");

  const fewer = { state: "ready", flags: [{ flag: "fewer-tests" }] };
  expect(result).toMatchObject({ winner: "c3", candidates: [fewer, fewer, { flags: [] }] });
  expect(world.read("made").match(/base/g)).toHaveLength(1);
  await world.json("swarm", "purge", "--all");
  expect(await world.sh('ls "$TREES"; git worktree list | wc -l')).toMatch(/^ *1$/);
  expect((await world.rimz("worktree", "restore")).stdout).not.toMatch(/-base|-check/);
});

test("stopping a candidate ends the tests at the base, and a purge takes their checkout", async ({ world }) => {
  const tests = `${CHECK} || { touch "$ROOT/counting"; sleep 999; }`;
  await swarm(world, { claude: FIX }, "--test-cmd", tests, "--detach");
  await expect.poll(() => world.exists("counting")).toBe(true);
  expect(await world.json("swarm", "stop")).toMatchObject({ winner: null, candidates: [{ reason: "stopped" }] });
  await world.json("swarm", "purge", "--all");
  expect(await world.sh("git for-each-ref --format='%(refname)' refs/heads; ls -A \"$TREES\" || :")).toBe(
    "refs/heads/main",
  );
});

test("a candidate that passes only beside a file that git ignores is not green", async ({ world }) => {
  await world.sh("commit . .gitignore cache");
  const scripts = { claude: "mkdir cache; echo true > cache/lib.sh; echo '. cache/lib.sh' > check" };
  const result = await swarm(world, scripts, "--test-cmd", "sh check");
  expect(result).toMatchObject({ winner: null, candidates: [{ state: "failed" }] });
});
