// A long queue against a short one, in one room. Every agent does nothing, so the cost is all rimz's own.
import { World } from "../support/world.ts";
import { report } from "./measure.ts";

const [FEW, MANY] = [20, Number(process.env.TASKS ?? 200)];

const world = await World.create();
try {
  world.script("claude", "true");
  // This keeps the room up between the two.
  await world.json("loop", "add", "idle", "x", "--agent", "claude", "--every", "7d");
  const { pid } = await world.json("server", "status");
  async function run(count) {
    const start = performance.now();
    await world.sh(`for i in $(seq ${count}); do rimz task add x --agent claude; done; rimz task wait`);
    const each = (performance.now() - start) / count;
    return { each, megabytes: Number(await world.sh(`ps -o rss= -p ${pid}`)) / 1024 };
  }
  const few = await run(FEW);
  const many = await run(MANY);
  report(`each of ${MANY} tasks`, { ours: many.each, theirs: few.each, against: `each of ${FEW}`, atMost: 1.2 });
  const growth = { ours: many.megabytes - few.megabytes, theirs: 20, unit: "MB", atMost: 1 };
  report(`the server's growth from ${few.megabytes.toFixed(0)} MB`, { ...growth, against: "the allowance" });
} finally {
  await world.dispose();
}
