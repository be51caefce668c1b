// Start-up, `worktree new` and a warm `pool get`, each beside what it is built on.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const FILES = Number(process.env.FILES ?? 20_000);

const world = await World.create();
const must = (program, ...args) => world.run(program, args, { reject: true });
try {
  await addFiles(world, FILES);
  await world.json("worktree", "new", "first");

  const start = await race(
    { rimz: () => world.json("worktree", "path", "first"), node: () => must(process.execPath, "-e", "0") },
    { rounds: 40 },
  );
  report("worktree path", { ours: start.rimz, theirs: start.node, against: "node -e 0", atMost: 2 });

  const { path: slot } = await world.json("pool", "get");
  const times = await race(
    {
      git: (round) => must("git", "worktree", "add", "--quiet", "-b", `git-${round}`, world.tree(`git-${round}`)),
      new: (round) => world.json("worktree", "new", `rimz-${round}`),
      get: () => world.json("pool", "get"),
    },
    {
      rounds: 5,
      async before(name, round) {
        // The base moves on between uses of the slot, as it does in a real fleet.
        if (name === "get") await world.sh(`rimz pool return '${slot}'; change . a.txt 1 round-${round}`);
        // Nobody pays for the write-back of the contestant before.
        await must("sync");
      },
    },
  );
  const against = `git worktree add, ${FILES} files`;
  report("worktree new", { ours: times.new, theirs: times.git, against, atMost: 0.9 });
  report("warm pool get", { ours: times.get, theirs: times.git, against, atMost: 0.4 });
} finally {
  await world.dispose();
}
