import { statSync } from "node:fs";
import { processTable } from "../../src/base/process-table/index.ts";
import { MODES, testIn } from "../sandbox/confined.ts";
import { describe, expect, test } from "../support/test.ts";
import { BOTCH, CHECK, FIX, latest, resultOf, statesOf, swarm } from "./swarms.ts";

const WAIT = 'until [ -e "$ROOT/go" ]; do sleep 0.1; done';
/** Leaves a daemon that ignores SIGTERM, and then stays silent, ignoring it too. */
const HANG = `trap '' TERM HUP; (perl -MPOSIX -e 'setsid; exec qw(sleep 999)' & echo $! > "$ROOT/daemon"); sleep 999`;

const isAlive = (world, file) => processTable.one(Number(world.read(file))) !== undefined;

test("of a wrong, a right, a crashing and a hanging agent, the right one wins", async ({ world }) => {
  const scripts = { claude: BOTCH, codex: `${FIX}; echo done > /dev/stderr`, gemini: "kill -9 $$", aider: HANG };
  const result = await swarm(world, scripts, "--idle-timeout", "3s");

  expect(result).toMatchObject({ exitCode: 0, state: "completed", winner: "c2" });
  expect(result.candidates).toMatchObject([
    { name: "c1", agent: "claude", state: "failed", tests: { passed: 0, failed: 1 }, commits: 1 },
    { name: "c2", agent: "codex", state: "ready", tests: { passed: 1, failed: 0 }, commits: 1 },
    { state: "failed", score: null, reason: "the agent exited with 137" },
    { state: "failed", score: null, reason: "idle for 3s" },
  ]);
  expect(isAlive(world, "daemon")).toBe(false);
  expect(world.read(result.candidates[1].log)).toContain("\ndone\n");
  expect(world.started("codex").args.at(-1)).toBe("fix line 5");
  expect(new Set(Object.keys(scripts).map((name) => world.started(name).env.RIMZ_PORT)).size).toBe(4);
  expect(await world.sh("git status --porcelain; git log --format=%s")).toBe("start");
});

test("-n takes profiles and commands in turn, and a pipe gets plain lines", async ({ world }) => {
  world.config(`[agents.commands]\nmend = "${FIX}"\n[agents.profiles.idle]\nagent = "claude"`);
  const flags = ["--agents", "idle, mend", "-n", "3", "--test-cmd", "true", "--coverage-cmd", "echo 50%"];
  const { stdout, exitCode } = await world.rimz("swarm", "fix", ...flags);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^c3 idle failed: .*changed nothing$/m);
  expect(stdout).toMatch(/^c2 +1\.000 +0\.500 +0\.010 /m);
  expect(stdout).toContain("c2 wins");
  expect(stdout).not.toContain("\x1b");
});

test("an agent that edits in silence is not idle", async ({ world }) => {
  const claude = `for step in 1 2 3 4 5 6 7 8 9 10; do echo $step >> notes; sleep 0.5; done; ${FIX}`;
  expect(await swarm(world, { claude }, "--idle-timeout", "3s")).toMatchObject({ winner: "c1" });
});

test("tests that hang are ended and are not green; a re-run can find a winner", async ({ world }) => {
  const tests = `echo litter > litter; echo 'ok 1'; [ -e "$ROOT/go" ] || { ${HANG}; }`;
  const first = await swarm(world, { claude: FIX, codex: "true" }, "--test-cmd", tests, "--test-timeout", "2s");
  expect(first).toMatchObject({ exitCode: 1, state: "evaluating", winner: null });
  expect(first.candidates[0]).toMatchObject({ reason: "the tests timed out after 2s", score: 40 });
  expect(isAlive(world, "daemon")).toBe(false);

  world.write("go", "");
  expect((await world.rimz("swarm", "eval")).exitCode).toBe(1);
  const second = await world.json("swarm", "eval", "--re-run");
  expect(second).toMatchObject({ state: "completed", winner: "c1" });
  expect(second.candidates).toMatchObject([{ commits: 1, changes: { files: 1 } }, { reason: "changed nothing" }]);
});

test("seeds and a hook's files are not the agent's work, and its own branch is", async ({ world }) => {
  await world.sh("commit . .worktreeinclude key; put key secret");
  world.config(`[agents.worktree]\ninclude-syntax = "glob"\nhooks.created = "touch built"`);
  const result = await swarm(world, { claude: "true", codex: `git switch -qc mine; ${FIX}; echo key >> .gitignore` });
  expect(result.candidates[0].reason).toBe("changed nothing");
  expect(await world.sh(`git diff --name-only main ${result.candidates[1].branch}`)).toBe(".gitignore\na.txt");
});

test("a flood leaves a bounded log that still has its end", async ({ world }) => {
  const flood = "head -c 200000000 /dev/zero | tr '\\0' x";
  const tests = `${flood}; echo; echo '3 passed in 0.1s'`;
  const { candidates } = await swarm(world, { claude: `${flood}; ${FIX}` }, "--test-cmd", tests);
  const [{ log, tests: counts }] = candidates;
  expect(counts).toMatchObject({ passed: 3, failed: 0 });
  expect(statSync(log).size + (statSync(`${log}.old`, { throwIfNoEntry: false })?.size ?? 0)).toBeLessThan(8_100_000);
  expect(world.read(log)).toContain("3 passed in 0.1s");
});

test("bad input is refused before anything is made", async ({ world }) => {
  const refusal = async (prompt, ...flags) =>
    (await world.failure("swarm", prompt, "--agents", "claude", "--test-cmd", "true", ...flags)).code;
  expect(await refusal("fix", "--agents", "claude,clod")).toBe("NOT_FOUND");
  expect(await refusal("fix", "--base", "nowhere")).toBe("NOT_FOUND");
  expect(await refusal(" \n")).toBe("USAGE");
  for (const count of ["0", "-1", "1.5", "100000"]) expect(await refusal("fix", "-n", count)).toBe("USAGE");
  for (const flag of ["--agents", "--test-cmd", "--idle-timeout"])
    expect(await refusal("fix", flag, " ")).toBe("USAGE");
  expect(world.exists(world.trees)).toBe(false);
  expect(await latest(world)).toBeUndefined();
});

test("a hook that fails for one candidate spares the others, and for all is an error", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\ncreated = "case $RIMZ_WORKTREE_NAME in *c1) exit 1; esac"`);
  const { code } = await world.failure("swarm", "fix", "--agents", "claude", "--test-cmd", CHECK);
  expect([code, await latest(world)]).toEqual(["HOOK_FAILED", undefined]);
  expect(statesOf(await swarm(world, { claude: FIX, codex: FIX }))).toEqual(["failed", "ready"]);
});

test("after the server is killed the swarm is aborted, and its work is committed, though not by a look", async ({
  world,
}) => {
  const started = await swarm(world, { claude: `${FIX}; ${HANG}` }, "--detach");
  expect(started).toMatchObject({ exitCode: 0, state: "running" });
  await expect.poll(() => world.read("daemon")).toBeTruthy();
  process.kill((await world.json("server", "status")).pid, "SIGKILL");

  const refs = await world.sh("git for-each-ref");
  expect(await latest(world)).toMatchObject({ state: "aborted", candidates: [{ state: "failed", commits: 0 }] });
  expect(isAlive(world, "daemon")).toBe(false);
  expect((await world.rimz("swarm", "diff", "c1")).stdout).toContain("+fixed");
  expect((await world.rimz("swarm", "watch")).stdout).toContain("no winner");
  expect(await world.sh("git for-each-ref")).toBe(refs);

  expect(resultOf(await world.rimz("swarm", "eval", "--json")).candidates).toMatchObject([{ commits: 1 }]);
  expect((await world.failure("swarm", "merge", "c1")).message).toContain("has not been tested");
  expect(await world.json("swarm", "eval", "--re-run")).toMatchObject({ state: "completed", winner: "c1" });
});

test("stopping the server aborts a swarm that is being followed", async ({ world }) => {
  const followed = swarm(world, { claude: WAIT });
  await expect.poll(() => world.started("claude")).toBeDefined();
  await world.json("server", "stop");
  expect(await followed).toMatchObject({ exitCode: 1, state: "aborted", candidates: [{ state: "failed" }] });
});

test("closing a pane or stopping a candidate fails only that one", async ({ world }) => {
  const { task } = await swarm(world, { claude: `${FIX}; ${WAIT}`, codex: WAIT, gemini: WAIT }, "--detach");
  await expect.poll(async () => statesOf(await latest(world))).toEqual(["working", "working", "working"]);
  expect(await world.failure("swarm", "purge", "--all")).toMatchObject({ exitCode: 5, code: "TREE_KEPT" });
  expect(await world.failure("swarm", "merge", "c1")).toMatchObject({ exitCode: 5 });
  await world.json("pane", "close", "@c2");
  expect(statesOf(await world.json("swarm", "stop", "c3"))).toEqual(["working", "failed", "failed"]);

  world.write("go", "");
  const result = resultOf(await world.rimz("swarm", "watch", task, "--json"));
  expect(result).toMatchObject({ winner: "c1", candidates: [{}, { reason: "stopped" }, { reason: "stopped" }] });
});

test("the dashboard opens a pane, and q leaves the agents working", async ({ world }) => {
  world.script("claude", "echo 'gave up'; exit 3");
  world.script("codex", `echo thinking hard; ${FIX}; git commit -qam fix; ${WAIT}`);
  const window = await world.window(`rimz swarm fix --agents claude,codex --test-cmd '${CHECK}'`);
  await window.sees(/c2 +codex +working +0m \d\ds +1 /);
  for (const [key, words] of [
    ["2", "thinking hard"],
    ["Up", "gave up"],
  ]) {
    await window.press(key, "Enter");
    await window.sees(words);
    await window.press("C-Space", "d");
    await window.sees("q quit");
  }
  await window.press("q");
  await window.sees("runs on");

  world.write("go", "");
  await window.type("rimz swarm watch");
  await window.sees("c2 wins");
});

describe.each(MODES)("%s isolation", (mode) => {
  testIn(mode)("confines the agent, the commit, the tests and the coverage", async ({ world }) => {
    const escape = `touch ${world.root}/escaped`;
    await world.sh("git config --global filter.tidy.clean 'sh tidy.sh'");
    // The filter replaces a file with the name of the place where it ran.
    const work = `echo 'printenv RIMZ_ISOLATION' > tidy.sh; echo 'where filter=tidy' > .gitattributes; echo > where; ${FIX}`;
    world.config(`[isolation]\nengine = "podman"\n[agents.commands]\nmend = """${escape}; ${work}"""`);
    const tests = `${escape}; test "$RIMZ_ISOLATION" = ${mode} && ${CHECK}`;
    const flags = ["--agents", "mend", "--isolation", mode, "--test-cmd", tests, "--coverage-cmd", escape];

    expect(await world.json("swarm", "fix", ...flags)).toMatchObject({ winner: "c1", candidates: [{ commits: 1 }] });
    expect(await world.json("swarm", "eval", "--re-run")).toMatchObject({ winner: "c1" });
    expect((await world.rimz("swarm", "diff", "c1")).stdout).toContain(`\n+${mode}`);
    expect(world.exists("escaped")).toBe(false);
  });
});
