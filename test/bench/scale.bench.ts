// Ten times the usual size. Each ratio is the time at that size over the time at the usual one, so 10 is linear.
import { execa } from "execa";
import { World } from "../support/world.ts";
import { addFiles, report } from "./measure.ts";

async function timed(work) {
  // No step pays for the write-back of the one before.
  await execa("sync");
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const JOBS = {
  trees: {
    usual: 50,
    async measure(world, count) {
      const create = await timed(async () => {
        for (let n = 0; n < count; n++) await world.json("worktree", "new", `t${n}`);
      });
      const list = await timed(() => world.json("worktree", "list"));
      const sweep = await timed(() => world.json("worktree", "sweep"));
      const each = (commands) => timed(() => world.sh(`for n in $(seq ${count}); do ${commands}; done`));
      return {
        create,
        "plain git's create": await each("git worktree add -q -b g$n $TREES/g$n"),
        list,
        sweep,
        "plain git's sweep": await each(
          "git merge-tree --write-tree main g$n; git worktree remove $TREES/g$n; git branch -qD g$n",
        ),
      };
    },
  },
  files: {
    usual: 20_000,
    async measure(world, count) {
      await addFiles(world, count);
      const times = {
        create: await timed(() => world.json("worktree", "new", "t")),
        list: await timed(() => world.json("worktree", "list")),
      };
      await world.sh("cd $TREES/t; change . a.txt 1 work; echo edit >> b.txt");
      return {
        ...times,
        remove: await timed(() => world.json("worktree", "remove", "t", "--force")),
        restore: await timed(() => world.json("worktree", "restore", "t")),
      };
    },
  },
  node_modules: {
    usual: 20_000,
    async measure(world, count) {
      for (let n = 0; n < count; n++) world.write(`app/node_modules/package${Math.floor(n / 20)}/lib/file${n}.js`, "");
      await world.sh("echo x > .env; commit . .worktreeinclude '**/.env'");
      return { "create with **/.env": await timed(() => world.json("worktree", "new", "t")) };
    },
  },
};

async function inNewWorld(job, count) {
  const world = await World.create();
  return job.measure(world, count).finally(() => world.dispose());
}

const chosen = process.argv.slice(2);
for (const [name, job] of Object.entries(JOBS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const [small, large] = [await inNewWorld(job, job.usual), await inNewWorld(job, job.usual * 10)];
  for (const step of Object.keys(small))
    report(`${step}, ${job.usual * 10} ${name}`, { ours: large[step], theirs: small[step], against: `${job.usual}` });
}
