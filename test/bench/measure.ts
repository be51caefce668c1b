// Timing for the benchmarks. Contestants take turns, so that a busy moment costs them alike.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median milliseconds of each contestant. `before` runs untimed ahead of each turn. */
export async function race(contestants, { rounds = 5, before = async (_name, _round) => {} } = {}) {
  const times = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const order = Object.keys(contestants);
    for (const name of round % 2 ? order.toReversed() : order) {
      await before(name, round);
      const start = performance.now();
      await contestants[name](round);
      times[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

/** Prints one ratio beside its target. A miss makes the benchmark exit 1. */
export function report(work, { ours, theirs, against, atMost, unit = "ms" }) {
  const ratio = ours / theirs;
  const verdict = atMost === undefined ? "" : `; target ${atMost}: ${ratio <= atMost ? "met" : "MISSED"}`;
  console.log(
    `${work}: ${ratio.toFixed(2)} x ${against} (${ours.toFixed(1)} and ${theirs.toFixed(1)} ${unit})${verdict}`,
  );
  if (ratio > atMost) process.exitCode = 1;
}

/** Commits `count` small files, a hundred to a folder, to the world's main branch. */
export async function addFiles(world, count) {
  const files = Array.from({ length: count }, (_, index) => {
    const text = `export const value${index} = ${index};\n`.repeat(40);
    return `M 644 inline src/part${Math.floor(index / 100)}/file${index}.ts\ndata ${text.length}\n${text}\n`;
  });
  const commit =
    "commit refs/heads/main\ncommitter Test <test@example.com> now\ndata 5\nfiles\nfrom refs/heads/main^0\n";
  await world.sh("git fast-import --quiet --date-format=now; git reset -q --hard", { input: commit + files.join("") });
}
