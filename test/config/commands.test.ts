import { lstatSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.ts";

test("set takes text where the key does, and TOML elsewhere", async ({ world }) => {
  for (const [key, written, value] of [
    ["agents.worktree.base", "007", "007"],
    ["agents.commands.dev", `echo "a" 'b' # c`, `echo "a" 'b' # c`],
    ["pool.max-trees", "4", 4],
    ["agents.worktree.sync", "true", true],
    ["agents.worktree.regenerable", '["out"]', ["out"]],
  ]) {
    await world.json("config", "set", key, written);
    expect((await world.json("config", "get", key)).value).toEqual(value);
  }
});

test("set refuses a bad value or key, and leaves the file alone", async ({ world }) => {
  world.config("# mine\n");
  expect(await world.failure("config", "set", "pool.max-trees", "lots")).toMatchObject({
    exitCode: 2,
    code: "INVALID_CONFIG",
  });
  expect((await world.failure("config", "set", "pool.max-tres", "2")).hint).toContain("`max-trees`");
  expect(world.read("home/.rimz/config.toml")).toBe("# mine\n");
});

test("a config that is a link into dotfiles stays a link", async ({ world }) => {
  await world.sh(
    "put ~/dotfiles/rimz.toml '# mine'; mkdir ~/.rimz; ln -s ~/dotfiles/rimz.toml ~/.rimz/config.toml; rimz config set pool.max-trees 2",
  );
  expect(lstatSync(join(world.home, ".rimz/config.toml")).isSymbolicLink()).toBe(true);
  expect(world.read("home/dotfiles/rimz.toml")).toBe("# mine\n\n[pool]\nmax-trees = 2\n");
});

test("errors name the file, the line and the key", async ({ world }) => {
  world.config('# one\n[pool]\nmax-trees = "many"\n');
  expect((await world.failure("config", "get")).message).toMatch(
    /config\.toml:3: pool\.max-trees: expected a whole number/,
  );
  world.config("[pool]\n\nmax-trees 3\n");
  expect((await world.failure("config", "get")).message).toMatch(/config\.toml:3:/);
});

test("an unknown key is named with its table, and does not stop the command", async ({ world }) => {
  world.config('[agents.worktree.hooks]\ncreate = "x"\n');
  const { exitCode, stderr } = await world.rimz("worktree", "new", "t");
  expect(exitCode).toBe(0);
  expect(stderr).toContain("config.toml:2: unknown key `create` in [agents.worktree.hooks]; did you mean `created`?");
});

test("a file saved on Windows reads like a clean one", async ({ world }) => {
  world.config("\ufeff[pool]  \r\nmax-trees = 3  ");
  expect(
    await world.sh("rimz config set agents.worktree.base fresh > /dev/null; rimz config get pool.max-trees 2>&1"),
  ).toBe("3");
});

test("init writes a file that changes nothing, and never overwrites one", async ({ world }) => {
  const { value: defaults } = await world.json("config", "get");
  expect((await world.json("config", "init")).created).toBe(true);
  expect((await world.json("config", "get")).value).toEqual(defaults);
  await world.json("config", "set", "pool.max-trees", "2");
  expect((await world.json("config", "init")).created).toBe(false);
  expect((await world.json("config", "get", "pool.max-trees")).value).toBe(2);
});

test("a broken config stops creation, but not listing or removal", async ({ world }) => {
  await world.json("worktree", "new", "t");
  world.config("[agents");
  expect(await world.failure("worktree", "new", "u")).toMatchObject({ exitCode: 2, code: "INVALID_CONFIG" });
  expect(await world.rimz("worktree", "remove", "t")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("default settings"),
  });
});
