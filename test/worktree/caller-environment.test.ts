import { deflateSync } from "node:zlib";
import { expect, test } from "../support/test.ts";

const variablesIn = (text) => Object.fromEntries(text.split("\n").map((line) => line.split(/=(.*)/)));

/** A shell in the main checkout, with everything activated, as Claude Code runs it. The diff is as direnv 2.32 writes one. */
function activated({ repo, env }) {
  const loaded = {
    PATH: `${repo}/scripts:${env.PATH}`,
    DATABASE: `sqlite://${repo}/db`,
    CACHE: `${repo}/tmp`,
    KEY: "k",
  };
  const diff = { p: { PATH: env.PATH, CACHE: "/var/cache" }, n: loaded };
  return {
    ...loaded,
    DIRENV_DIR: `-${repo}`,
    DIRENV_DIFF: deflateSync(JSON.stringify(diff)).toString("base64url"),
    PATH: `${repo}/.venv/bin:${repo}/.conda/bin:${repo}/web/node_modules/.bin:${loaded.PATH}:${repo}/mine`,
    VIRTUAL_ENV: `${repo}/.venv`,
    CONDA_PREFIX: `${repo}/.conda`,
    PYTHONPATH: `${repo}/src:/opt/lib`,
    CLAUDECODE: "1",
    CODEX_THREAD_ID: "1",
    CLAUDE_CODE_USE_BEDROCK: "1",
  };
}

test("the caller's checkout and agent follow into a tree by no door", async ({ world }) => {
  world.config(`[agents.worktree]\nsync = true\n[agents.worktree.hooks]\ncreated = 'env > "$ROOT/hook"'`);
  world.program("npm", '#!/bin/sh\nenv > "$ROOT/sync"');
  world.program("shell", '#!/bin/sh\nenv > "$ROOT/cd"');
  world.script("codex", "true");
  await world.sh(`commit . package.json '{}'; commit . package-lock.json '{"lockfileVersion":3}'`);
  const { PATH } = world.env;
  Object.assign(world.env, activated(world));
  await world.sh(`GIT_EDITOR=true rimz agents claude -w t --detach
    rimz agents codex -w t -p go; rimz run -- env > "$ROOT/run"`);
  const window = await world.window('SHELL="$ROOT/bin/shell" rimz worktree cd t; echo "left with $?"');
  await window.sees("left with 0");
  await expect.poll(() => world.started("claude")).toBeDefined();
  expect(world.started("claude").env).not.toHaveProperty("GIT_EDITOR");

  for (const door of ["claude.env", "codex.env", "hook", "sync", "cd", "run"]) {
    const env = variablesIn(world.read(door));
    expect(env, door).toMatchObject({
      PATH: `${PATH}:${world.repo}/mine`,
      PYTHONPATH: "/opt/lib",
      CACHE: "/var/cache",
      KEY: "k",
      CLAUDE_CODE_USE_BEDROCK: "1",
    });
    const gone = /^(DIRENV_.*|DATABASE|VIRTUAL_ENV|CONDA_PREFIX|CLAUDECODE|CODEX_THREAD_ID)$/;
    expect(
      Object.keys(env).filter((name) => gone.test(name)),
      door,
    ).toEqual([]);
  }
});

test("an environment stays in its own checkout, and one that belongs to none goes anywhere", async ({ world }) => {
  world.script("codex", 'echo "$VIRTUAL_ENV"');
  await world.sh("rimz worktree new t; rimz worktree new u; git init -q ~/.pyenv");
  const kept = async (VIRTUAL_ENV, where, more) =>
    (await world.sh(`rimz agents codex ${where} -p go`, { env: { VIRTUAL_ENV, ...more } })) === VIRTUAL_ENV;
  for (const name of ["t", "u"]) world.write(world.tree(name, "work"), "");
  expect(await kept(`${world.repo}/.venv`, "")).toBe(true);
  expect(await kept(world.tree("t", ".venv"), "-w t")).toBe(true);
  expect(await kept(world.tree("u", ".venv"), "-w t")).toBe(false);
  expect(await kept(`${world.home}/.pyenv/versions/tools`, "-w t")).toBe(true);
  expect(await kept(`${world.home}/.virtualenvs/app`, "-w t", { PIPENV_ACTIVE: "1" })).toBe(false);
});

test("an agent that is installed only in the caller's checkout still starts", async ({ world }) => {
  world.write("app/node_modules/.bin/local-agent", "#!/bin/sh\necho started", { mode: 0o755 });
  world.config('[agents.kinds.codex]\ncommand = "local-agent"');
  expect(await world.sh('PATH="$REPO/node_modules/.bin:$PATH" rimz agents codex -w t -p go')).toBe("started");
});

test("the removed hook runs for a caller whose folder has gone with the tree", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\nremoved = 'touch "$ROOT/ran"'`);
  const warnings = await world.sh(
    'rimz worktree new t > /dev/null; cd "$TREES/t"; rimz worktree remove t --force 2>&1',
  );
  expect(world.exists("ran"), warnings).toBe(true);
});
