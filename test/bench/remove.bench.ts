// `sweep` and `remove`, each beside the git commands that it stands for.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const TREES = Number(process.env.TREES ?? 50);
const ROUNDS = Number(process.env.ROUNDS ?? 1);
const PACKAGES = 1000;
const FILES_PER_PACKAGE = 20;

/** Git rereads files that are as new as the index, so each index is refreshed in a later second than its files. */
const SETTLE = `sleep 1; for tree in "$TREES"/*; do git -C "$tree" status --porcelain; done; sync`;

const world = await World.create();
try {
  await addFiles(world, 2000);

  let batch = 0;
  const eachTree = (commands) => `for n in $(seq ${TREES}); do ${commands}; done`;
  const swept = await race(
    {
      async rimz() {
        const { removed } = await world.json("worktree", "sweep");
        if (removed.length !== TREES) throw new Error("a tree was left");
      },
      loop: () =>
        world.sh(eachTree("git merge-tree --write-tree main t$n; git worktree remove $TREES/t$n; git branch -qD t$n")),
    },
    {
      rounds: ROUNDS,
      before: () =>
        world.sh(`${eachTree(`rimz worktree new t$n; commit $TREES/t$n work$n ${++batch}`)}
          ${eachTree("squash t$n")}; ${SETTLE}`),
    },
  );
  const sweep = `sweep ${TREES} squashed trees of 2,000 files`;
  report(sweep, { ours: swept.rimz, theirs: swept.loop, against: "a shell loop", atMost: 1.3 });

  const removed = await race(
    {
      rimz: () => world.json("worktree", "remove", "t"),
      git: () => world.sh("git worktree remove --force $TREES/t; git branch -qD t"),
    },
    {
      rounds: ROUNDS * 3,
      async before() {
        const { path } = await world.json("worktree", "new", "t");
        for (let n = 0; n < PACKAGES * FILES_PER_PACKAGE; n++)
          world.write(`${path}/node_modules/package${n % PACKAGES}/lib/file${n}.js`, `module.exports = ${n};\n`);
        await world.sh(SETTLE);
      },
    },
  );
  const removal = "remove a tree with 20,000 files in node_modules";
  report(removal, { ours: removed.rimz, theirs: removed.git, against: "git worktree remove --force", atMost: 1 });
} finally {
  await world.dispose();
}
