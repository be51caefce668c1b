import { dirname } from "node:path";
import { expect, test } from "../../support/test.ts";
import { started } from "../panes.ts";

/** Launches aider, gives it a history and stops the room. Returns the history's path. */
async function converse(world, ...words) {
  await world.sh('rm -f "$ROOT/aider.args"');
  await world.json("agents", "aider", ...words);
  const [, history] = (await started(world, "aider")).args;
  world.write(history, "hello");
  await world.json("server", "stop");
  return history;
}

/** Makes all that rimz has stored this old, and then launches in another room, which clears what has expired. */
function launchAfter(world, days) {
  const then = new Date(Date.now() - days * 86_400_000).toISOString();
  return world.sh(`find ~/.rimz -exec touch -d ${then} {} +; cd ~; rimz agents term --detach; rimz server stop`);
}

async function resumedHistory(world) {
  await world.sh('rm -f "$ROOT/aider.args"; rimz agents resume "#t"');
  return world.read((await started(world, "aider")).args[1]);
}

const recordsOfApp = (world) => world.sh("find ~/.rimz/rooms/app-*/{launches,tabs} -type f");

test("a history lasts as long as its tree, also once a later launch has replaced it", async ({ world }) => {
  const replaced = await converse(world, "-w", "t");
  await converse(world, "-w", "t");
  await launchAfter(world, 4000);
  expect([world.read(replaced), await resumedHistory(world)]).toEqual(["hello", "hello"]);
});

test.for([
  ["names its repository", "true"],
  ["does not", `sed -i 's/"repo":/"other":/' ~/.rimz/rooms/*/launches/*`],
])("a history lasts while its tree can be restored, if the launch record %s", async ([, edit], { world }) => {
  const history = await converse(world, "-w", "t");
  await world.sh(`${edit}; rimz worktree remove t`);
  await launchAfter(world, 4000);
  await world.json("worktree", "restore", "t");
  expect(await resumedHistory(world)).toBe("hello");

  await world.sh("rimz server stop; rimz worktree remove t; rm -r .git/rimz/removed");
  await launchAfter(world, 100);
  expect([world.exists(dirname(history)), await recordsOfApp(world)]).toEqual([false, ""]);
});

test("a later tree of the same name does not cost a restorable one its conversations", async ({ world }) => {
  await converse(world, "-w", "t");
  await world.json("worktree", "remove", "t");
  const id = await world.sh("ls .git/rimz/removed");
  world.write(await converse(world, "-w", "t"), "other work");
  await world.sh(`rimz worktree remove t; rimz worktree restore ${id}`);
  expect(await resumedHistory(world)).toBe("hello");
});

test("a repository that cannot be seen keeps its histories for two years", async ({ world }) => {
  const history = await converse(world, "-w", "t");
  await world.sh('mkdir "$ROOT/unmounted"; mv "$REPO" "$TREES" "$ROOT/unmounted"; mkdir "$REPO"');
  await launchAfter(world, 700);
  expect(world.read(history)).toBe("hello");
  await launchAfter(world, 740);
  expect([world.read(history), await recordsOfApp(world)]).toEqual([undefined, ""]);
});

test("a history that no launch names goes after three months without use", async ({ world }) => {
  const [replaced, latest] = [await converse(world), await converse(world)];
  await launchAfter(world, 80);
  expect(world.exists(replaced)).toBe(true);
  await launchAfter(world, 100);
  expect([world.exists(replaced), world.exists(latest)]).toEqual([false, true]);
});
