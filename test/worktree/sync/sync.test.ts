import { join } from "node:path";
import { syncFormat } from "../../../src/worktree/sync/state.ts";
import { expect, test } from "../../support/test.ts";
import { PROJECT } from "../../support/world.ts";

/** Turns sync on, with managers that only note their calls. */
function standIns(world) {
  world.config("[agents.worktree]\nsync = true");
  for (const name of ["npm", "pnpm", "yarn", "bun", "uv", "cargo", "go"])
    world.program(name, `#!/bin/sh\necho "${name} $*" >> "$ROOT/calls"; mkdir -p node_modules`);
  return () => world.read("calls")?.trim().split("\n") ?? [];
}

const enter = (world, ...args) => world.rimz("agents", "claude", "-w", "t", "--detach", ...args);

test("sync is off until the config turns it on", async ({ world }) => {
  const calls = standIns(world);
  world.config("");
  await world.sh("commit . package-lock.json {}; rimz worktree new t");
  expect(calls()).toEqual([]);
  expect((await world.row("t")).deps).toBeNull();
});

test.for([
  ["commit . yarn.lock '# v1'", [/^yarn install --frozen-lockfile/]],
  ["commit . yarn.lock $'#\\n__metadata:'", [/^yarn install --immutable$/]],
  ["commit . package-lock.json {}; commit . bun.lock {}", [/^bun install/]],
  [
    `commit . package-lock.json {}; commit . bun.lock {}; commit . package.json '{"packageManager": "npm@11"}'`,
    [/^npm ci/],
  ],
  ["commit . Cargo.lock 1; commit . go.sum 1", [/^cargo fetch --locked$/, /^go mod download$/]],
])("%s picks the managers, in a dry run too", async ([setUp, expected], { world }) => {
  const calls = standIns(world);
  await world.sh(setUp);
  const { steps } = await world.json("worktree", "new", "t", "--dry-run");
  expect(calls()).toEqual([]);
  await world.json("worktree", "new", "t");
  expect(calls()).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(steps.slice(-expected.length)).toEqual(calls().map((call) => `(cd ${world.tree("t")} && ${call})`));
});

test("entry installs again only when the lockfile has changed or the folder has gone", async ({ world }) => {
  const calls = standIns(world);
  await world.sh("commit . package-lock.json {}; rimz worktree new t");
  await enter(world);
  expect(calls()).toHaveLength(1);
  expect(await world.row("t")).toMatchObject({ deps: "fresh", dirty: false });

  for (const [change, count] of [
    ["echo >> package-lock.json", 2],
    ["rmdir node_modules", 3],
  ]) {
    await world.sh(change, { cwd: world.tree("t") });
    expect((await world.rimz("worktree", "list")).stdout).toMatch(/DEPS.*\n.* stale/);
    await enter(world);
    expect(calls()).toHaveLength(count);
    expect((await world.row("t")).deps).toBe("fresh");
  }
});

test("a slot is installed again only when its base brings a new lockfile", async ({ world }) => {
  const calls = standIns(world);
  const cycle = "rimz pool get; rimz pool return pool-1";
  await world.sh(`commit . package-lock.json {}; ${cycle}; ${cycle}`);
  expect(calls()).toHaveLength(1);
  await world.sh(`commit . package-lock.json '{ }'; ${cycle}`);
  expect(calls()).toHaveLength(2);
});

test("a failed install says why, and is never taken for fresh", async ({ world }) => {
  standIns(world);
  await world.sh(`commit . package-lock.json {}; rimz worktree new t; echo >> "$TREES/t/package-lock.json"`);
  world.program("npm", "#!/bin/sh\necho 'lockfile is out of date' >&2; exit 7");
  expect(await world.failure("worktree", "new", "u")).toMatchObject({
    exitCode: 1,
    message: expect.stringMatching(/npm ci.*exit status: 7.*out of date/s),
  });
  expect(world.exists(world.tree("u"))).toBe(false);

  expect((await enter(world)).exitCode).toBe(1);
  await world.sh("git checkout -q package-lock.json", { cwd: world.tree("t") });
  expect((await world.row("t")).deps).toBe("stale");
});

test("a cause is shown however much follows it", async ({ world }) => {
  standIns(world);
  await world.sh("commit . uv.lock 1");
  world.program("uv", "#!/bin/sh\nseq 100; echo 'error: no compiler'; echo because; seq 5000; exit 1");
  const { message } = await world.failure("worktree", "new", "t");
  expect(message).toMatch(/stdout:\n {2}error: no compiler\n {2}because\n[^]{0,400}5000$/);
});

test("either of npm's lockfiles makes a tree stale, and npm 12's refusal of one gets its fix", async ({ world }) => {
  standIns(world);
  await world.sh("commit . npm-shrinkwrap.json {}; git branch old; commit . package-lock.json {}");
  for (const file of ["npm-shrinkwrap.json", "package-lock.json"]) {
    await world.sh(`rimz worktree new ${file}; echo >> "$TREES/${file}/${file}"`);
    expect((await world.row(file)).deps).toBe("stale");
  }
  world.program("npm", "#!/bin/sh\necho 'can only install with an existing'; echo package-lock.json; exit 1");
  expect((await world.failure("worktree", "new", "t", "--base", "old")).hint).toContain("git mv npm-shrinkwrap.json");
});

test("a shared node_modules is left alone", async ({ world }) => {
  const calls = standIns(world);
  await world.sh(
    "commit . package-lock.json {}; mkdir node_modules; commit . .worktreelink node_modules; rimz worktree new t",
  );
  expect(calls()).toEqual([]);
});

test("a confined tree is not installed on the host", async ({ world }) => {
  const calls = standIns(world);
  await world.sh(`rimz worktree new t; commit "$TREES/t" package-lock.json {}`);
  const { recordIsolation } = await import("../../../src/sandbox/choice.ts");
  const { syncDependencies } = await import("../../../src/worktree/sync/sync.ts");
  const { readTree } = await import("../../../src/worktree/tree/trees.ts");
  const tree = readTree(join(world.repo, ".git/worktrees/t"));
  await recordIsolation(tree.adminDir, { mode: "sandbox", template: null, firewall: false });
  const warnings = [];
  const context = {
    config: { agents: { worktree: { sync: true } } },
    reporter: { warn: (text) => warnings.push(text) },
  };
  expect(await syncDependencies(context, tree)).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining("confined")]);
  expect(calls()).toEqual([]);
});

test.for([
  ["package-lock.json", "commit . .npmrc git=./program", ".npmrc"],
  ["package-lock.json", "commit . .Tool-Versions 'nodejs path:.'", ".Tool-Versions"],
  ["package-lock.json", "commit . .node-version ../../app", ".node-version"],
  ["package-lock.json", `commit . package.json '{"volta":{"npm":"6.0.0"}}'`, ".json, which could make npm"],
  ["pnpm-lock.yaml", "commit . pnpm-workspace.yaml 'configDependencies: {}'", "pnpm-workspace.yaml"],
  ["uv.lock", "commit . .venv/bin/python program", ".venv/bin/python"],
  ["Cargo.lock", "commit . .cargo/config.toml '[build]'", ".cargo/config.toml"],
  ["yarn.lock", "true", "yarn cannot be kept"],
])("with %s, a pull request that does `%s` is not installed", async ([lockfile, change, reason], { world }) => {
  const calls = standIns(world);
  await world.sh(`publish; git switch -q --detach; commit . ${lockfile} {}; ${change}
    git push -q origin HEAD:refs/pull/1/head; git switch -q main`);
  const result = await world.rimz("worktree", "new", "--from-pr", "1");
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(reason) });
  expect(calls()).toEqual([]);
  expect((await world.row("pr-1")).deps).toBe("stale");
});

test("pnpm is told to pass over a pinned version in a pull request's tree, and not in your own", async ({ world }) => {
  const calls = standIns(world);
  world.program("pnpm", '#!/bin/sh\necho "pin=$pnpm_config_pm_on_fail" >> "$ROOT/calls"');
  await world.sh(`commit . pnpm-lock.yaml {}; publish; git push -q origin HEAD:refs/pull/1/head
    rimz worktree new t; rimz worktree new --from-pr 1`);
  expect(calls()).toEqual(["pin=", "pin=ignore"]);
});

test("the record of an install opens", () => {
  const { installs } = syncFormat.read(join(PROJECT, "test/fixtures/records/dependencies.json"));
  expect(installs["package-lock.json"].output).toBe("node_modules");
});
