// The server's memory and descriptors while four attached panes print for a long time: MINUTES=60 for the full run.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { World } from "../support/world.ts";
import { median, report } from "./measure.ts";

const MINUTES = Number(process.env.MINUTES ?? 1);
const SAMPLES = 40;

const world = await World.create();
try {
  // The first burst fills the scrollback, so that any later growth is a leak.
  const lines = (count) =>
    `seq -f $'\\e[32m%g\\e[m a line of build output, 日本語, \\e[1mrun '$RANDOM$'\\e[m' ${count}`;
  world.program(
    "chatter",
    `#!/bin/bash\n${lines(20_000)}\nwhile sleep 2; do ${lines(200)}; printf '\\e]2;%s\\a' $SECONDS; done\n`,
  );
  const window = await world.window("rimz agents chatter+chatter,chatter+chatter -w t", { columns: 200, rows: 50 });
  await window.sees("build output");
  const { pid } = await world.json("server", "status");

  const samples = [];
  while (samples.length < SAMPLES) {
    await delay((MINUTES * 60_000) / SAMPLES);
    const megabytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
    samples.push({ megabytes, descriptors: readdirSync(`/proc/${pid}/fd`).length });
  }
  for (const [key, unit] of [
    ["megabytes", "MB"],
    ["descriptors", "open"],
  ]) {
    const [first, last] = [samples.slice(0, SAMPLES / 4), samples.slice(-SAMPLES / 4)].map((quarter) =>
      median(quarter.map((sample) => sample[key])),
    );
    report(`${key} in the last quarter of ${MINUTES} min`, { ours: last, theirs: first, against: "the first", unit });
  }
} finally {
  await world.dispose();
}
