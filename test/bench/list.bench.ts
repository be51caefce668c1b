// `worktree list` against a shell loop that runs `git status` and `git merge-tree` in each tree.
// RIMZ_BENCH_GROWTH=1 adds how it grows with ten times the trees, and with a long trunk. That takes minutes.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const LOOP = `for tree in "$TREES"/*; do git -C "$tree" status --porcelain; git -C "$tree" merge-tree --write-tree main HEAD || true; done`;

const pathOf = (file) => `src/part${Math.floor(file / 100)}/file${file}.ts`;

function commit(branch, from, files) {
  const changes = Object.entries(files).map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`);
  return `commit refs/heads/${branch}\ncommitter Test <test@example.com> now\ndata 1\nx\n${from ? `from ${from}\n` : ""}${changes.join("")}`;
}

/**
 * Each tree has two commits, to a file of its own. The trunk takes every other one as a squash, after an edit of its
 * own to every fourth tree's file, and later rewrites what it took. `filler` commits elsewhere are spread in between.
 */
async function build({ trees, files, filler }) {
  const world = await World.create();
  await addFiles(world, files);
  const base = await world.sh("git rev-parse main");
  await world.sh(`seq 0 ${trees - 1} | xargs -P 2 -I N rimz worktree new tN`);

  const script = [commit("main", base, {})];
  const later = [];
  for (let tree = 0; tree < trees; tree++) {
    const path = pathOf(tree);
    const original = readFileSync(join(world.repo, path), "utf8");
    const theirs = tree % 4 === 0 || tree % 4 === 1 ? `${original}// trunk\n` : original;
    script.push(commit(`t${tree}`, base, { [path]: `// one\n${original}` }));
    script.push(commit(`t${tree}`, undefined, { [path]: `// one\n// two\n${original}` }));
    if (theirs !== original) script.push(commit("main", undefined, { [path]: theirs }));
    for (let n = 0; n < filler / trees; n++)
      script.push(commit("main", undefined, { [`log/${n % 20}`]: `${tree} ${n}` }));
    if (tree % 2) continue;
    script.push(commit("main", undefined, { [path]: `// one\n// two\n${theirs}` }));
    later.push(commit("main", undefined, { [path]: `// later\n${theirs}` }));
  }
  await world.sh("git fast-import --quiet --date-format=now", { input: [...script, ...later].join("") });
  // Git rereads files that are as new as the index, so each index is refreshed in a later second than its files.
  await world.sh(`for tree in . "$TREES"/*; do git -C "$tree" reset -q --hard; done; sleep 1; ${LOOP}`);
  return world;
}

async function measure(shape, rounds) {
  const world = await build(shape);
  const list = async () => {
    const { worktrees } = await world.json("worktree", "list");
    const wrong = worktrees.filter(({ name, state }) => state !== (name.slice(1) % 2 ? "unlanded" : "landed"));
    if (worktrees.length !== shape.trees || wrong.length > 0)
      throw new Error(`wrong verdicts: ${JSON.stringify(wrong[0])}`);
  };
  const before = async (name) => {
    for (const cache of name === "cold" ? ["landing", "radar"] : []) {
      rmSync(join(world.repo, `.git/rimz/${cache}-cache.json`), { force: true });
    }
  };
  try {
    return await race({ cold: list, warm: list, loop: () => world.sh(LOOP) }, { rounds, before });
  } finally {
    await world.dispose();
  }
}

const against = "a shell loop";
const usual = await measure({ trees: 100, files: 2000, filler: 0 }, 7);
report("list 100 trees of 2,000 files, cold", { ours: usual.cold, theirs: usual.loop, against, atMost: 1 });
report("list 100 trees of 2,000 files, warm", { ours: usual.warm, theirs: usual.loop, against, atMost: 0.8 });

if (process.env.RIMZ_BENCH_GROWTH) {
  const shapes = {
    "1,000 trees": { trees: 1000, files: 2000, filler: 0 },
    "50,000 trunk commits since the fork": { trees: 100, files: 2000, filler: 50_000 },
  };
  for (const [name, shape] of Object.entries(shapes)) {
    const grown = await measure(shape, 1);
    for (const run of ["cold", "warm"]) {
      report(`${name}, ${run}`, { ours: grown[run], theirs: usual[run], against: "the usual size" });
      report(`${name}, ${run}`, { ours: grown[run], theirs: grown.loop, against });
    }
  }
}
