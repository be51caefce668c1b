// Landing sixteen trees of one commit each, in a repository of 2,000 files, with a check that does nothing.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const TREES = 16;

const world = await World.create();
try {
  await addFiles(world, 2000);
  world.config(`[check]\ncommand = "test ! -e bad"`);
  let batch = 0;
  const names = Array.from({ length: TREES }, (_, index) => `t${index}`).join(" ");
  const makeTrees = () =>
    world.sh(
      `for t in ${names}; do rimz worktree new $t; commit $TREES/$t $t ${++batch}; done; commit $REPO trunk ${batch}; sync`,
    );
  const land = async () => JSON.parse((await world.rimz("land", "--all", "--yes", "--json")).stdout);
  await world.sh("rimz worktree new warm; rimz check warm; rimz worktree remove warm");

  let greenRuns = 0;
  const { rimz, loop } = await race(
    {
      async rimz() {
        const { checkRuns, trees } = await land();
        if (trees.filter(({ reclaimed }) => reclaimed).length !== TREES) throw new Error("a tree was left");
        greenRuns = Math.max(greenRuns, checkRuns);
      },
      loop: () =>
        world.sh(`for t in ${names}; do
          git -C $TREES/$t rebase -q main; git merge -q --ff-only $t; git worktree remove $TREES/$t; git branch -qd $t; done`),
    },
    { rounds: 3, before: makeTrees },
  );
  report(`landing and reclaiming ${TREES} trees`, { ours: rimz, theirs: loop, against: "a shell loop", atMost: 2 });
  report(`checks for ${TREES} green trees`, { ours: greenRuns, theirs: 1, against: "one", atMost: 1, unit: "runs" });

  let mostRuns = 0;
  for (const bad of ["t0", "t7", "t10", "t15"]) {
    await makeTrees();
    await world.sh(`commit $TREES/${bad} bad 1`);
    const { checkRuns, trees } = await land();
    if (trees.some(({ name, outcome }) => (outcome === "failed") !== (name === bad)))
      throw new Error("the blame is wrong");
    mostRuns = Math.max(mostRuns, checkRuns);
    await world.sh(`rimz worktree remove ${bad} --force`);
  }
  report("checks with one bad tree, at most", { ours: mostRuns, theirs: 1, against: "one", atMost: 8, unit: "runs" });
} finally {
  await world.dispose();
}
