import { join } from "node:path";
import { expect, test } from "../support/test.ts";
import { addresses, chosenArgs, shows, started } from "./panes.ts";

test("a layout is drawn as columns and rows, all in one new tree", async ({ world }) => {
  world.program("vim", world.read("bin/claude"));
  const window = await world.window("rimz agents vim,codex+term -w feat/a");
  const [vim, codex] = [await window.sees("vim is ready"), await window.sees("codex is ready")];
  await world.rimz("pane", "send", "@term#feat-a", 'echo "in-$RIMZ_WORKTREE_BRANCH"', "--enter");
  const shell = await window.sees("in-feat/a");
  expect(vim.column).toBeLessThan(codex.column);
  expect(shell.column).toBe(codex.column);
  expect(shell.row).toBeGreaterThan(codex.row);
  expect(world.started("codex").env).toMatchObject({
    PWD: world.tree("feat-a"),
    RIMZ_CHANNEL: "feat-a",
    RIMZ_HANDLE: "codex",
    RIMZ_WORKTREE_REPO_ROOT: world.repo,
    RIMZ_PORT: expect.stringMatching(/^\d+$/),
  });
  await window.type("hello");
  await window.sees("vim got: hello");
});

test("the prompt reaches the first agent alone, as one argument; the model and arguments reach all", async ({
  world,
}) => {
  const prompt = `- fix "it" $(touch pwned)\nnow`;
  await world.json("agents", "term,claude,codex", prompt, "-w", "t", "--model", "m", "--", "--extra", "a b");
  const [claude, codex] = [await started(world, "claude"), await started(world, "codex")];
  expect(chosenArgs(claude.args).slice(-6)).toEqual(["--model", "m", "--extra", "a b", "--", prompt]);
  expect(codex.args).toEqual(expect.arrayContaining(["--model", "m", "--extra", "a b"]));
  expect(codex.args.join(" ")).not.toContain("fix");
  expect(world.exists(world.tree("t", "pwned"))).toBe(false);
});

test("panes get the caller's environment, less git's and another tree's", async ({ world }) => {
  world.config('agents.profiles.mine = { agent = "claude", env.FROM_PROFILE = "yes" }');
  await world.sh("TOKEN=abc GIT_INDEX_FILE=/nowhere RIMZ_PORT=1 rimz agents mine --detach");
  const { env } = await started(world, "claude");
  expect(env).toMatchObject({
    TOKEN: "abc",
    FROM_PROFILE: "yes",
    RIMZ_CHANNEL: "app",
    RIMZ_PORT: "12000",
    PWD: world.repo,
  });
  expect(env.GIT_INDEX_FILE).toBeUndefined();
});

test("the channel is the flag's, else the tree's, else the repository's, else the folder's", async ({ world }) => {
  const channel = async (script) => JSON.parse(await world.sh(`${script} --json`)).channel;
  expect(await channel("rimz agents term -w t --channel '#ops'")).toBe("ops");
  expect(await channel('cd "$TREES/t"; rimz agents term')).toBe("t");
  expect(await channel("rimz agents term -w")).toMatch(/^[a-z]+-[a-z]+$/);
  expect(await channel('mkdir "$ROOT/my notes"; cd "$ROOT/my notes"; rimz agents term')).toBe("my-notes");
});

test("a layout has one tab in a named tree, and only closed members reopen", async ({ world }) => {
  const first = await world.json("agents", "claude,claude", "-w", "t");
  expect(first.worktree.created).toBe(true);
  await world.json("pane", "close", "@claude-2#t");
  const again = await world.rimz("agents", "claude, claude", "go", "-w", "t", "--json");
  expect(JSON.parse(again.stdout).panes).toMatchObject([
    { id: first.panes[0].id, opened: false },
    { handle: "claude-2", opened: true },
  ]);
  expect(JSON.parse(again.stdout).message).toMatchObject({ handle: "claude", text: "go" });
  await shows(world, "@claude#t", "claude got: go");
});

test("a launch that cannot reach an agent that is there already opens nothing", async ({ world }) => {
  const launch = ["agents", "claude,codex", "-w", "t"];
  await world.json(...launch, "--model", "m", "--", "--fast");
  await world.json("pane", "close", "@codex");
  for (const words of [
    ["--model", "other"],
    ["--model", "other", "--dry-run"],
    ["--", "--slow"],
  ])
    expect(await world.failure(...launch, ...words)).toMatchObject({
      exitCode: 5,
      message: expect.stringContaining("@claude#t"),
    });
  await world.sh("rimz pane send @claude quit --enter; rimz pane wait @claude --status exited");
  expect(await world.failure("agents", "claude,codex", "go", "-w", "t")).toMatchObject({ code: "NO_LIVE_AGENT" });
  expect(await addresses(world)).toEqual(["claude#t"]);

  await world.json(...launch, "--model", "m", "--", "--fast");
  expect(await addresses(world)).toEqual(["claude#t", "codex#t"]);
});

test("without a tree every launch opens more panes, even side by side", async ({ world }) => {
  await Promise.all([1, 2, 3].map(() => world.json("agents", "claude")));
  expect(await addresses(world)).toEqual(["claude#app", "claude-2#app", "claude-3#app"]);
});

test("what cannot be launched is refused before any tree or room exists", async ({ world }) => {
  world.config('agents.kinds.gemini.command = "no-such-cli"');
  const refusals = [
    [["claude,,codex"], "INVALID_LAYOUT"],
    [[""], "INVALID_LAYOUT"],
    [["claude:all"], "INVALID_LAYOUT"],
    [["claude,no-such-program"], "NOT_FOUND"],
    [["gemini"], "NOT_FOUND"],
    [["term", "a prompt"], "USAGE"],
    [["opencode-ask"], "USAGE"],
    [["claude,codex", "go", "-p"], "USAGE"],
    [["claude", "-p"], "USAGE"],
    [["claude", "--isolation", "jail"], "USAGE"],
    [["claude", "--channel", "a b"], "INVALID_NAME"],
    [["claude", "--base", "nope"], "NOT_FOUND"],
    [["claude", "--resume"], "NOT_FOUND"],
    [["claude", "--root", world.home], "NOT_A_REPO"],
  ];
  for (const [words, code] of refusals)
    expect(await world.failure("agents", ...words, "-w", "t"), words.join(" ")).toMatchObject({ code });
  for (const name of ["#t", ""])
    expect(await world.failure("agents", "claude", "-w", name)).toMatchObject({ code: "INVALID_NAME" });
  expect(await world.failure("agents", "claude", "--base", "main")).toMatchObject({ code: "USAGE" });
  expect([world.exists(world.trees), (await world.json("server", "status")).running]).toEqual([false, false]);
});

test("a dry run shows the commands and makes nothing", async ({ world }) => {
  const plan = await world.json("agents", "claude-plan,term", "go", "-w", "t", "--dry-run");
  expect(plan).toMatchObject({ channel: "t", worktree: { action: "create", path: world.tree("t") } });
  expect(chosenArgs(plan.panes[0].argv).slice(-4)).toEqual(["--permission-mode", "plan", "--", "go"]);
  expect((await world.rimz("agents", "gemini", "-w", "t", "--dry-run")).stdout).toMatch(/@gemini +: gemini/);
  expect([world.exists(world.trees), world.exists("home/.rimz")]).toEqual([false, false]);
});

test("a tree that rimz did not make is entered only on a yes, and stays unmarked", async ({ world }) => {
  await world.sh('git worktree add -q -b t "$TREES/t"');
  expect(await world.failure("agents", "claude", "-w", "t")).toMatchObject({ code: "NEEDS_CONFIRMATION" });
  const window = await world.window("rimz agents claude -w t");
  await window.sees("[y/N]");
  await window.press("Enter");
  await window.sees("Launch aborted; nothing changed.");
  await window.type("clear; rimz agents claude -w t");
  await expect.poll(() => window.screen()).toMatch(/^(?![^]*aborted)[^]*\[y\/N\]/);
  await window.type("y");
  await window.sees("claude is ready");
  await world.json("pane", "close", "@claude#t");
  expect(await world.sh("ls .git/worktrees/t")).not.toContain("rimz");
  expect(world.exists(world.tree("t", "a.txt"))).toBe(true);
});

test("from a pane, a tree of another repository needs a yes or --root", async ({ world }) => {
  await world.sh('git clone -q . "$ROOT/other"');
  const other = join(world.root, "other");
  const { panes } = await world.json("agents", "term");
  const run = (line) => world.json("pane", "send", panes[0].id, line, "--enter");
  await run('cd ../other; rimz agents claude -w t < /dev/null; echo "exit $?"');
  await shows(world, panes[0].id, "exit 5");
  await run("rimz agents claude -w t");
  await shows(world, panes[0].id, "Go on? [y/N]");
  await run("n");
  await shows(world, panes[0].id, "Launch aborted");
  expect(world.exists(`${other}-worktrees`)).toBe(false);
  await run("rimz agents claude -w t --root .");
  expect((await started(world, "claude")).env.PWD).toBe(`${other}-worktrees/t`);
  expect(await addresses(world)).toEqual(["claude#other:t", "term#app"]);
});

test("a prompt that the CLI has no flag for is typed once the agent is up", async ({ world }) => {
  await world.json("agents", "aider", "tidy up");
  await shows(world, "@aider", "aider got: tidy up");
  expect(world.started("aider").args).not.toContain("tidy up");
});

test("--pool takes a slot for as long as its panes are open", async ({ world }) => {
  world.config("pool.max-trees = 1");
  expect((await world.json("agents", "claude", "--pool", "--dry-run")).worktree).toMatchObject({ action: "create" });
  expect(await world.json("agents", "claude", "--pool")).toMatchObject({
    channel: "pool-1",
    cwd: world.tree("pool-1"),
  });
  for (const words of [[], ["--dry-run"]])
    expect(await world.failure("agents", "codex", "--pool", ...words)).toMatchObject({ code: "POOL_FULL" });
  expect(await world.failure("agents", "codex", "--pool", "-w", "t")).toMatchObject({ code: "USAGE" });
  await world.json("agents", "stop", "@claude");

  expect((await world.json("agents", "codex", "--pool", "--dry-run")).worktree).toMatchObject({ action: "reuse" });
  world.script("codex", "pwd");
  expect(await world.json("agents", "codex", "go", "--pool", "-p")).toMatchObject({
    output: `${world.tree("pool-1")}\n`,
    worktree: { outcome: "returned" },
  });
  expect(await world.failure("agents", "resume", "#pool-1")).toMatchObject({ code: "NOT_FOUND" });
});

test("isolation is refused where it could not hold, and a tree keeps its first choice", async ({ world }) => {
  expect(await world.failure("agents", "claude", "--isolation", "sandbox")).toMatchObject({ code: "USAGE" });
  await world.json("agents", "claude", "-w", "t");
  expect(await world.failure("agents", "codex", "-w", "t", "--isolation", "sandbox")).toMatchObject({
    code: "ISOLATION_MISMATCH",
  });

  world.write(
    "app/.git/worktrees/t/rimz-isolation.json",
    '{"version":1,"mode":"sandbox","template":null,"firewall":false}',
  );
  world.write("app/.git/worktrees/t/rimz-worktree.json", "damaged");
  expect(await world.failure("agents", "codex", "--root", world.tree("t"))).toMatchObject({ code: "USAGE" });
  expect(world.started("codex")).toBeUndefined();
});

test("a shell that was split off holds its handle, and does not pass for the member that had it", async ({ world }) => {
  const window = await world.window("rimz agents claude,term -w t");
  await expect.poll(() => addresses(world)).toEqual(["claude#t", "term#t"]);
  await world.rimz("pane", "close", "@term#t");
  await window.press("C-Space", "|");
  await expect.poll(() => addresses(world)).toEqual(["claude#t", "term#t"]);
  const { panes } = await world.json("agents", "claude,term", "-w", "t", "--dry-run");
  expect(panes).toMatchObject([
    { handle: "claude", running: true },
    { handle: "term-2", running: false },
  ]);
});
