import { expect, test } from "../../support/test.ts";

async function removeWith(world, script) {
  await world.sh(`printf 'target/\\nvenv/\\n' >> .git/info/exclude; rimz worktree new t; cd $TREES/t; ${script}`);
  const { saved, unsaved } = (await world.json("worktree", "remove", "t", "--force")).removed[0];
  return { saved, unsaved };
}

test.for([
  ["put local/target/labels.csv x", ["local/target/labels.csv"], []],
  ["put venv/notes x", ["venv/notes"], []],
  ["commit . Cargo.toml x; put docs/target/x x; put target/x x", ["docs/target/x"], ["target"]],
  ["commit . api/pom.xml x; put api/target/x x", [], ["api/target"]],
  ["put local/target/CACHEDIR.TAG x", [], ["local/target"]],
  ["put venv/pyvenv.cfg x; put node_modules/x x", [], ["node_modules", "venv"]],
])("target and venv go unsaved only where a tool made them: %s", async ([script, saved, unsaved], { world }) => {
  expect(await removeWith(world, script)).toEqual({ saved, unsaved });
});

test("a list of the user's own is taken at its word, but not a copy of the default", async ({ world }) => {
  const defaults = (await world.json("config", "get", "agents.worktree.regenerable")).value;
  world.config(`[agents.worktree]\nregenerable = ${JSON.stringify([...defaults, "cache"])}`);
  expect(await removeWith(world, "put target/x x; put cache/x x")).toEqual({ saved: ["target/x"], unsaved: ["cache"] });
  world.config('[agents.worktree]\nregenerable = ["target"]');
  expect(await removeWith(world, "put target/x x")).toEqual({ saved: [], unsaved: ["target"] });
});

test.for([
  ["a mistake in another table", '[agents.worktree]\nregenerable = ["cache"]\n[room]\nmouse = "yes"'],
  ["a mistake in its own table", '[agents.worktree]\nregenerable = ["cache"]\nsync = "yes"'],
  ["a file that is not TOML", '[agents.worktree]\nregenerable = ["cache"'],
  ["a misspelt key", '[agents.worktree]\nregenrable = ["cache"]'],
  ["a misspelt table", '[agents.worktrees]\nregenerable = ["cache"]'],
  ["a misspelt key in an inner table", '[agents.worktree.hooks]\nregenarable = ["cache"]'],
  ["a key where it is no good", '[agents.worktree]\nsync = true\n[agents.commands]\nregenerable = ["cache"]'],
  ["a key in the wrong table", '[pool]\nregenerable = ["cache"]'],
])("%s never widens what is deleted", async ([, config], { world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/node_modules/patched x");
  world.config(config);
  expect((await world.json("worktree", "sweep")).removed[0].saved).toEqual(["node_modules/patched"]);
});

test("nor does a config that is a link to a disk that is not there", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/node_modules/patched x; ln -s /nowhere ~/.rimz/config.toml");
  expect((await world.json("worktree", "sweep")).removed[0].saved).toEqual(["node_modules/patched"]);
});

test("the receipts name what went unsaved", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/node_modules/x x");
  expect(await world.sh("rimz worktree remove t")).toBe("removed t\n  not saved, as regenerable: node_modules");
  expect(await world.sh("rimz worktree restore t")).toContain("to rebuild : node_modules");
});
