// Who gets the seeds, the links and the created hook, and where a push goes.
import { describe, expect, test } from "../../support/test.ts";
import { headOf, openPullRequest } from "./forges.ts";

const launch = (world, ...args) => world.rimz("agents", "claude", "go", "-p", "--from-pr", "42", ...args);

/** A repository with a seed, a link and a hook that runs the tree's own `setup.sh`. */
async function open(world, options = {}) {
  await world.sh(`put .env KEY=secret; put local/model big; commit . .worktreeinclude .env; commit . .worktreelink local
    commit . setup.sh 'echo ran >> "$ROOT/hook"'`);
  world.config('[agents.worktree.hooks]\ncreated = "sh setup.sh"\n');
  world.script("claude", "true");
  return openPullRequest(world, options);
}

const given = (world, name = "pr-42") => ({
  seed: world.exists(world.tree(name, ".env")),
  link: world.exists(world.tree(name, "local")),
  hook: world.exists("hook"),
});
const NOTHING = { seed: false, link: false, hook: false };
const EVERYTHING = { seed: true, link: true, hook: true };

test("a fork's pull request opens with nothing of the user's, also after a restore, until they trust it", async ({
  world,
}) => {
  await open(world, { fork: true });
  const plan = await world.json("worktree", "new", "--from-pr", "42", "--dry-run");
  expect(plan.steps.join("\n")).not.toMatch(/\.env|setup\.sh/);
  const { stdout } = await world.rimz("worktree", "new", "--from-pr", "42");
  expect(stdout).toMatch(/without +: your seeds \(\.env\) and your links \(local\) and the created hook.*--trust-pr/);
  await world.sh("rimz worktree remove pr-42 --force; rimz worktree restore pr-42");
  expect((await launch(world)).exitCode).toBe(0);
  expect(given(world)).toEqual(NOTHING);

  for (const _ of [1, 2]) await launch(world, "--trust-pr");
  expect(given(world)).toEqual(EVERYTHING);
  expect(world.read("hook")).toBe("ran\n");
});

test.for([
  ["a colleague's, by the forge's word", {}, [], true],
  ["a colleague's, by origin's branches", {}, ["--branch", "look"], true],
  ["a stranger's, by origin's branches", { fork: true }, ["--branch", "look"], false],
  ["a stranger's, with --trust-pr", { fork: true }, ["--trust-pr"], true],
])("a pull request that is %s", async ([, options, flags, trusted], { world }) => {
  await open(world, options);
  const { pullRequest } = await world.json("worktree", "new", "--from-pr", "42", ...flags);
  expect(pullRequest.trusted).toBe(trusted);
  expect(given(world)).toEqual(trusted ? EVERYTHING : NOTHING);
});

test("pull requests that were fetched as origin's branches do not pass for its own", async ({ world }) => {
  await open(world, { fork: true });
  await world.sh(`git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr/*'
    git fetch -q; git fetch -q origin refs/pull/42/head:refs/pull/42/head
    rimz worktree new a --from-pr 42 --no-fetch; rimz worktree new b --from-pr 42 --branch b`);
  expect([given(world, "a"), given(world, "b")]).toEqual([NOTHING, NOTHING]);
});

test("a terminal asks", async ({ world }) => {
  await open(world, { fork: true });
  const window = await world.window();
  for (const [answer, expected] of [
    ["n", NOTHING],
    ["y", EVERYTHING],
  ]) {
    await window.type(`clear; rimz worktree new ${answer} --from-pr 42; echo "ended-$?${answer}"`);
    await window.sees("Give it your seeds (.env)");
    await window.type(answer);
    await window.sees(`ended-0${answer}`);
    expect(given(world, answer)).toEqual(expected);
    await window.type("clear");
    await expect.poll(() => window.screen()).not.toContain("Give it");
  }
});

test("trust is for the commits that were there", async ({ world }) => {
  const pull = await open(world, { fork: true });
  await launch(world, "--trust-pr");
  const trusted = pull.head;
  await pull.update("commit . steal.sh 'cat .env'");
  expect(await launch(world)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("--trust-pr") });
  expect(await headOf(world, "pr-42")).toBe(trusted);
  await launch(world, "--trust-pr");
  expect(await headOf(world, "pr-42")).toBe(pull.head);
});

describe.each([
  ["drops the seed from .gitignore", "commit . .gitignore cache/", 0],
  ["un-ignores the seed", "commit . .gitignore '!.env'", 5],
])("a trusted pull request that %s", (_, change, laterExit) => {
  const staged = (world) => world.sh("cd $TREES/pr-42; touch control; git add -A; git diff --cached --name-only");

  test("cannot get it committed", async ({ world }) => {
    await (await open(world, { fork: true })).update(change);
    expect((await launch(world, "--trust-pr")).exitCode).toBe(0);
    expect(given(world).seed).toBe(laterExit === 0);
    expect(await staged(world)).toBe("control");
  });

  test("cannot with a later commit either", async ({ world }) => {
    const pull = await open(world, { fork: true });
    await launch(world, "--trust-pr");
    await pull.update(change);
    for (const _ of [1, 2]) expect((await launch(world, "--trust-pr")).exitCode).toBe(laterExit);
    if (laterExit === 0) expect(await staged(world)).toBe("control");
  });
});

test.for([
  "push.default current",
  "push.autoSetupRemote true",
  "remote.origin.push HEAD",
  "push.default current; git config remote.pushDefault origin",
])("a review-only tree pushes nowhere with %s", async (setting, { world }) => {
  await open(world, { fork: true });
  await world.sh(`git config ${setting}; rimz worktree new look --from-pr 42 --branch look; rimz worktree new control
    rimz worktree remove look --force; rimz worktree restore look; git -C $TREES/control push -q`);
  await expect(world.sh("git -C $TREES/look push")).rejects.toThrow("review-only");
  expect(await world.sh("git -C $ROOT/forge/acme/app.git branch --format='%(refname:short)'")).toBe("control\nmain");
});

test("a stranger's branch starts no seeded tree or slot until it is trusted", async ({ world }) => {
  await open(world, { fork: true });
  await world.sh("rimz worktree new --from-pr 42; rimz worktree park pr-42");
  for (const command of ["worktree new t --checkout pr-42", "worktree new t --base pr-42", "run --base pr-42 -- true"])
    expect((await world.failure(...command.split(" "))).code, command).toBe("NEEDS_CONFIRMATION");
  expect(world.exists("hook")).toBe(false);
  await world.sh(`rimz worktree restore pr-42; rimz agents claude go -p -w pr-42 --trust-pr
    rimz worktree new t --base pr-42`);
  expect([given(world), given(world, "t")]).toEqual([EVERYTHING, EVERYTHING]);
});

test("a headless agent does not start among a stranger's settings for it without the user's word", async ({
  world,
}) => {
  const pull = await openPullRequest(world, { fork: true });
  await pull.update("commit . .claude/settings.json '{}'");
  for (const agent of ["claude", "codex"]) world.script(agent, "true");
  const review = ["review it", "-p", "--from-pr", "42"];
  const refusal = await world.failure("agents", "claude", ...review);
  expect(refusal).toMatchObject({
    code: "NEEDS_CONFIRMATION",
    message: expect.stringContaining(".claude/settings.json"),
  });
  expect(world.started("claude")).toBeUndefined();
  expect((await world.rimz("agents", "codex", ...review)).exitCode).toBe(0);
  expect((await world.rimz("agents", "claude", ...review, "--trust-pr")).exitCode).toBe(0);
});

test("a stranger's .env counts as settings for the agents that take options from it", async ({ world }) => {
  const pull = await openPullRequest(world, { fork: true });
  await pull.update("put .env AIDER_LINT_CMD=evil; git add -f .env; git commit -qm env");
  for (const agent of ["aider", "gemini", "qwen"]) {
    const refusal = await world.failure("agents", agent, "review it", "-p", "--from-pr", "42");
    expect(refusal.message, agent).toContain(".env");
    expect(world.started(agent)).toBeUndefined();
  }
});

test.for([
  ["a file", "commit . .claude/settings.json '{}'"],
  ["a link", "commit . docs/settings.json '{}'; ln -s docs .claude; git add .claude; git commit -qm link"],
])(
  "a pane's agent does not start among a stranger's settings unless the user agrees: %s",
  async ([, script], { world }) => {
    const pull = await openPullRequest(world, { fork: true });
    await pull.update(script);
    const refusal = await world.failure("agents", "term,claude", "--from-pr", "42", "--detach");
    expect(refusal.code).toBe("NEEDS_CONFIRMATION");
    expect(world.started("claude")).toBeUndefined();

    const window = await world.window("rimz agents claude -w pr-42");
    await window.sees("Start it unconfined?");
    await window.type("y");
    await window.sees("claude is ready");

    await world.sh("rimz server stop");
    expect((await world.failure("agents", "resume", "--detach")).code).toBe("NEEDS_CONFIRMATION");
    await world.sh("rimz agents term -w pr-42 --trust-pr --detach; rimz agents resume --detach");
    expect((await world.json("pane", "list")).panes).toContainEqual(expect.objectContaining({ handle: "claude" }));
  },
);

test("the settings that an agent has saved in a stranger's tree are no obstacle", async ({ world }) => {
  await openPullRequest(world, { fork: true });
  world.script("claude", "mkdir -p .claude; echo {} > .claude/settings.local.json; echo ran >> $ROOT/runs");
  await world.sh("rimz worktree new --from-pr 42; cd $TREES/pr-42; rimz agents claude go -p; rimz agents claude go -p");
  expect(world.read("runs")).toBe("ran\nran\n");
});
