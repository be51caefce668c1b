// Whole swarms, from the command to the verdict, in a repository of 1,000 files. Every agent takes ten seconds.
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const world = await World.create();
try {
  await addFiles(world, 1000);
  world.script("claude", "sleep 10; echo fixed >> a.txt");
  const swarmOf = (count) => async () => {
    const flags = ["--agents", "claude", "-n", `${count}`, "--test-cmd", "grep -qx fixed a.txt"];
    const { candidates } = await world.json("swarm", "fix it", ...flags);
    if (candidates.filter(({ state }) => state === "ready").length !== count) throw new Error("a candidate failed");
  };
  const before = () => world.json("swarm", "purge", "--all");
  const { one, eight } = await race({ one: swarmOf(1), eight: swarmOf(8) }, { rounds: 3, before });
  report("a swarm of 8", { ours: eight, theirs: one, against: "a swarm of 1", atMost: 1.5 });
} finally {
  await world.dispose();
}
