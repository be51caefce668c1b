import { expect, test } from "../support/test.ts";

async function doctor(world, ...flags) {
  const { exitCode, stdout } = await world.rimz("doctor", "--json", ...flags);
  const { ok, checks } = JSON.parse(stdout);
  expect(exitCode).toBe(ok ? 0 : 1);
  return {
    checks,
    failing: Object.fromEntries(checks.filter((check) => !check.ok).map((check) => [check.name, check])),
  };
}

test("a healthy machine passes, with nothing changed and no agent started", async ({ world }) => {
  await world.sh("publish; rimz worktree new t");
  const files = () => world.sh(`find "$ROOT" -printf '%p %T@\\n'`);
  const before = await files();
  const { checks, failing } = await doctor(world, "--strict");
  expect(failing).toEqual({});
  expect(checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "git",
      "pty",
      "config",
      "claude",
      "isolation",
      "trunk",
      "origin",
      "forge",
      "seeds",
      "trees",
    ]),
  );
  const withoutTools = checks.filter(({ name }) => name.endsWith(" tools"));
  expect(withoutTools.map(({ name }) => name)).toEqual(["aider tools", "gemini tools"]);
  expect(await files()).toBe(before);
});

test("a warning fails only under --strict", async ({ world }) => {
  world.config(`[room]\ncolour = 1\n[agents.kinds.codex]\ncommand = "no-such-program"`);
  await world.sh(`publish; git config --global "url.$ROOT/origin.git.insteadOf" https://github.com/acme/app
    git remote set-url origin https://github.com/acme/app`);
  world.script("gh", "echo 'not logged in' >&2; exit 4");
  expect((await doctor(world)).failing).toEqual({});
  const { failing } = await doctor(world, "--strict");
  expect(Object.keys(failing)).toEqual(["config", "codex", "forge"]);
  expect(failing.forge.fix).toContain("gh auth login");
});

test("each failure's fix, run as it is given, mends it", async ({ world }) => {
  await world.sh(`rimz worktree new gone; rm -rf "$TREES/gone"; rimz worktree new moved; mv "$TREES/moved" "$TREES/there"
    rimz config set agents.worktree.include-syntax glob; echo '*.key' > .worktreeinclude; echo secret > "it's [1].key"`);
  const { failing } = await doctor(world);
  expect(Object.keys(failing)).toEqual(["seeds", "tree gone", "tree moved"]);
  for (const { fix } of Object.values(failing)) await world.sh(/`(.*)`/.exec(fix)?.[1] ?? fix);
  expect((await doctor(world)).failing).toEqual({});
});

test("one fault does not hide the others", async ({ world }) => {
  await world.sh(`rimz worktree new t; echo '{' > .git/worktrees/t/rimz-worktree.json
    put "$ROOT/bin/git" "#!/bin/sh
    [ \\"\\$3\\" = --version ] && echo 'git version 2.9.5' || exec $(command -v git) \\"\\$@\\""; chmod +x "$ROOT/bin/git"`);
  world.config("[room");
  expect(Object.keys((await doctor(world)).failing)).toEqual(["git", "config", "tree t"]);
  expect((await world.rimz("doctor")).stdout).toMatch(/✗ git +2\.9\.5 is older than 2\.38\n +fix: .*3 failures$/s);
});

test("a team that cannot be launched, a missing base and a missing repository are failures", async ({ world }) => {
  world.config(`[agents.worktree]\nbase = "develop"\n[agents.teams.odd]\nlayout = "claude,,"`);
  expect(Object.keys((await doctor(world)).failing)).toEqual(["layout odd", "trunk"]);
  await world.sh("rm -rf .git");
  expect((await doctor(world)).failing.repository.fix).toContain("git init");
});
