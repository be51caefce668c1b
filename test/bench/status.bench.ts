// `status` over 10 repositories of 10 trees, against `worktree list` of one repository of 100. Each tree has a commit.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

async function build(repositories, trees) {
  const world = await World.create();
  await addFiles(world, 2000);
  await world.sh(`for r in $(seq ${repositories}); do
      git clone -q . $ROOT/r$r; cd $ROOT/r$r; seq ${trees} | xargs -P 2 -I N rimz worktree new tN; cd $REPO
      for t in $(seq ${trees}); do change $ROOT/r$r-worktrees/t$t src/part0/file$((t - 1)).ts 1 edited; done
    done
    # Git rereads files that are as new as the index, so each index is refreshed in a later second than its files.
    sleep 1; for tree in $ROOT/r*-worktrees/*; do git -C $tree status --porcelain; done`);
  return world;
}

const [many, one] = [await build(10, 10), await build(1, 100)];
const expectAll = (rows) => {
  if (rows.filter(({ stage, state }) => stage === "review" || state === "unlanded").length !== 100)
    throw new Error(`wrong rows: ${JSON.stringify(rows[0])}`);
};
const contestants = {
  status: async () => expectAll((await many.json("status")).trees),
  list: async () => expectAll((await one.json("worktree", "list", "--root", `${one.root}/r1`)).worktrees),
};
try {
  const before = (name) => (name === "status" ? many : one).sh("rm -f $ROOT/r*/.git/rimz/*-cache.json");
  const cold = await race(contestants, { rounds: 3, before });
  const warm = await race(contestants, { rounds: 7 });
  const against = "worktree list of 100 trees";
  report("status of 10 repositories of 10 trees, cold", { ours: cold.status, theirs: cold.list, against });
  report("status of 10 repositories of 10 trees, warm", { ours: warm.status, theirs: warm.list, against, atMost: 1 });

  // One of each at once, in a world that has little else to read.
  const small = await build(2, 1);
  try {
    const { status: healthy } = await race({ status: () => small.json("status") }, { rounds: 3 });
    await small.sh("rimz agents claude -w t1 --detach --root $ROOT/r1; rm -rf $ROOT/r2");
    small.program("ssh", "#!/bin/sh\nexec sleep 60\n");
    small.config('[remote]\nhosts = ["silent"]');
    const { pid } = await small.json("server", "status", "--root", `${small.root}/r1`);
    process.kill(pid, "SIGSTOP");
    const named = async () => {
      if ((await small.json("status")).unreachable.length !== 3) throw new Error("one of the three is not named");
    };
    const { status: troubled } = await race({ status: named }, { rounds: 3 });
    process.kill(pid, "SIGCONT");
    const work = "the cost of a frozen room, a deleted repository and a silent host";
    report(work, { ours: troubled - healthy, theirs: 2000, against: "two seconds", atMost: 1 });
  } finally {
    await small.dispose();
  }
} finally {
  await Promise.all([many.dispose(), one.dispose()]);
}
