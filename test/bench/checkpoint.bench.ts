// A checkpoint after one edit in a tree of 20,000 files, against starting Node and `git stash create`; and the disk that 200 take.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const world = await World.create();
try {
  await addFiles(world, 20_000);
  // Git rereads files that are as new as the index, so the index is refreshed in a later second than its files.
  await world.sh("rimz worktree new t; sleep 1; git -C $TREES/t status --porcelain");
  let edits = 0;
  const edit = (file) =>
    world.write(world.tree("t", `src/part${Math.floor(file / 100)}/file${file}.ts`), `// edit ${++edits}\n`, {
      flag: "a",
    });
  let taken = 0;
  const checkpoint = async () => {
    const { id } = await world.json("worktree", "checkpoint", "t");
    if (id !== String(++taken)) throw new Error(`checkpoint ${taken} was not taken`);
  };
  const times = await race(
    {
      checkpoint,
      node: () => world.run(process.execPath, ["-e", "0"], { reject: true }),
      stash: () => world.run("git", ["stash", "create"], { cwd: world.tree("t"), reject: true }),
    },
    { rounds: 15, before: () => edit(0) },
  );
  const against = "node -e 0 plus git stash create";
  report("a checkpoint after one edit in 20,000 files", {
    ours: times.checkpoint,
    theirs: times.node + times.stash,
    against,
    atMost: 2,
  });

  let most = 0;
  while (taken < 200) {
    edit(taken * 100);
    await checkpoint();
    most = Math.max(most, Number.parseInt(await world.sh("du -sk .git/worktrees/t/rimz-checkpoints")) * 1024);
  }
  report("the most disk that 200 checkpoints took on the way", {
    ours: most / 1e6,
    theirs: 5,
    against: "the limit",
    unit: "MB",
    atMost: 1,
  });
} finally {
  await world.dispose();
}
