// What a room costs while nothing happens: 50 trees with an agent each, a client attached, and another room beside it.
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { World } from "../support/world.ts";
import { addFiles, report } from "./measure.ts";

const TREES = 50;
/** Long enough for the look that follows the agents' first output. */
const SETTLE_MS = 30_000;
const WATCH_MS = 60_000;

/** With that of the children that have ended, which are the room's workers. Linux counts in hundredths of a second. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
}

const world = await World.create();
try {
  await addFiles(world, 200);
  world.script("codex", "printf '\\033]7501;state=blocked\\033\\\\'; exec cat");
  await world.sh(`git clone -q . $ROOT/api; rimz agents codex -w asks --detach --root $ROOT/api
    for t in $(seq ${TREES}); do rimz agents claude "task $t" -w t$t --detach; commit $TREES/t$t new$t.txt work; done`);
  const window = await world.window("echo $$ > $ROOT/client; exec rimz attach");
  await window.sees(/#t1 +review/, 120_000);
  await window.sees("▲ api/asks");
  const pids = [(await world.json("server", "status")).pid, Number(world.read("client"))];
  const used = () => pids.reduce((sum, pid) => sum + cpuMs(pid), 0);
  await delay(SETTLE_MS);
  const before = used();
  await delay(WATCH_MS);
  report(`CPU time of an idle room with ${TREES} trees`, {
    ours: used() - before,
    theirs: WATCH_MS / 100,
    against: "1% of a core",
    atMost: 1,
  });
} finally {
  await world.dispose();
}
