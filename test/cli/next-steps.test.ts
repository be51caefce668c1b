import { project, reportingAgent } from "../land/project.ts";
import { expect, test } from "../support/test.ts";

const saidIn =
  (world) =>
  async (...args) =>
    (await world.rimz(...args)).stdout;

test("trouble is offered to the tree's agent first, and a failure is shown from its first test", async ({ world }) => {
  const [{ sh }, said] = [project(world), saidIn(world)];
  world.write(
    "check.sh",
    "test -e bad || exit 0; echo 'not ok 1 parses hex'; seq -f 'ok %g' 2 99; echo '# fail 1'; exit 1",
  );
  reportingAgent(world, "done");
  await sh(`tree f bad; tree c a.txt; commit $REPO a.txt main; rimz agents claude -w c --detach`);
  await world.json("pane", "wait", "@claude#c", "--status", "done");

  const handBack =
    /conflict +c +it conflicts with main in a.txt\n +next: have @claude#c fix it: rimz land c --hand-back\n +or: git -C /;
  const checked = await said("check", "c", "f");
  expect(checked).toMatch(handBack);
  expect(checked).toMatch(/failed +f .*\n +next: fix it and commit; if the test is flaky: rimz check f --again/);
  expect(checked).toMatch(/│ not ok 1 parses hex\n[^]*│ …\n[^]*│ # fail 1/);
  expect(await said("land", "c", "--yes")).toMatch(handBack);
  expect(await said("status")).not.toContain("check conflict");
});

test("work that has landed here, and whose target is the remote's branch, awaits a push and no review", async ({
  world,
}) => {
  const [{ sh }, said] = [project(world), saidIn(world)];
  const row = async () => (await world.json("status")).trees[0];
  await sh("publish; tree t t --base fresh; commit $REPO later 1");
  expect(await said("land", "t", "--yes")).toMatch(/kept: it is not on origin\/main yet\n +next: rimz land t --push/);
  expect(await row()).toMatchObject({ stage: "ready", next: expect.stringContaining("rimz land t --push") });
  await world.json("land", "--undo", "--yes");
  expect((await row()).stage).toBe("review");
});

test("each receipt of a tree's life ends in its next step", async ({ world }) => {
  const [{ sh }, said] = [project(world), saidIn(world)];
  const last = async (line) => (await said(...line.split(" "))).split("\n").at(-1);
  reportingAgent(world, "done");
  await sh("publish; tree t; rimz agents claude -w t --detach");
  await world.json("pane", "wait", "@claude#t", "--status", "done");
  expect(await last("worktree checkpoint t")).toMatch(/next .*rimz worktree rewind t \d$/);
  await sh("put $TREES/t/t wrong");
  expect(await last("worktree rewind t")).toContain("rimz message '@claude#t' TEXT");
  expect(await last("review comment t t:1 why")).toBe("next: rimz review send t");
  expect(await last("review approve t")).toMatch(/next +: rimz land t$/);
  expect(await last("worktree push t")).toMatch(/next +: rimz worktree push t --pr$/);
  expect(await last("worktree sweep")).toContain("rimz worktree why t");
  await sh("git merge -q t");
  expect(await last("worktree sweep")).toContain("idle panes of t: rimz worktree sweep --close");
  expect(await last("worktree sweep --close --dry-run")).toBe("next: rimz worktree sweep --close");
  await said("worktree", "sweep", "--close");
  expect(await last("worktree restore")).toBe("next: rimz worktree restore TREE");
  expect(await last("worktree restore t")).toMatch(/next +: rimz worktree cd t$/);
});
