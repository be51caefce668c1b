// What reaches a slot while it is being reset, and what git cannot see there.
import { expect, test } from "../../support/test.ts";
import { intercept, onceAt } from "../intercept.ts";

const COMMIT = "(unset GIT_DIR GIT_WORK_TREE; cd $TREES/pool-1; echo work > late; git add late; git commit -qm late)";

test.for([[[]], [["--force"]]])(
  "a commit made just before the checkout keeps the slot (%j)",
  async ([flags], { world }) => {
    await world.sh(`rimz pool get; change . a.txt 1 newer; ${flags.length > 0 ? "put $TREES/pool-1/draft x" : ""}`);
    const rimz = intercept(world, onceAt("*' checkout '*--detach*", COMMIT), "before");
    expect((await rimz(["pool", "return", "pool-1", ...flags])).exitCode).toBe(5);
    expect(await world.sh("cd $TREES/pool-1; git log -1 --format=%s; cat late")).toBe("late\nwork");
  },
);

test("an ignored file that is written just before the save is kept with the record", async ({ world }) => {
  await world.sh("rimz pool get; put $TREES/pool-1/node_modules/x x; commit . .gitignore node_modules/");
  const write = "mkdir $TREES/pool-1/cache; echo results > $TREES/pool-1/cache/out";
  const rimz = intercept(world, onceAt("*diff-tree*--name-status*", write), "before");
  expect((await rimz(["pool", "return", "pool-1"])).exitCode).toBe(0);
  await world.json("worktree", "restore", "pool-1", "--as", "back");
  expect(world.read(world.tree("back", "cache/out"))).toBe("results\n");
});
