// Whatever happens between two steps of a command that destroys files, every byte is in a tree or can be restored.
import fc from "fast-check";
import { seeded } from "../../support/seeded.ts";
import { expect, test } from "../../support/test.ts";
import { World } from "../../support/world.ts";
import { intercept, signalRimz } from "../intercept.ts";

/** Each writes a word of its own in the folder that it stands in. */
const WRITES = {
  untracked: (word) => `echo ${word} > ${word}`,
  ignored: (word) => `mkdir -p local && echo ${word} >> local/notes`,
  tracked: (word) => `echo ${word} >> a.txt`,
  staged: (word) => `echo ${word} > ${word} && git add ${word} && rm ${word}`,
  committed: (word) => `echo ${word} > ${word} && git add ${word} && git commit -qm ${word}`,
};
const MISHAPS = { interrupt: signalRimz("INT"), kill: signalRimz("KILL"), prune: "git -C $ROOT/app worktree prune" };

/** How to make the tree, and the commands that then destroy its files. A slot's base moves on, with new ignore rules. */
const NEW_TREE = "rimz worktree new t";
const NEW_SLOT = "rimz pool get --branch job; commit . .gitignore cache/";
const VERBS = [
  [NEW_TREE, "worktree remove t"],
  [NEW_TREE, "worktree remove t --force"],
  [NEW_TREE, "worktree park t"],
  [NEW_TREE, "gc"],
  [NEW_SLOT, "pool return pool-1"],
  [NEW_SLOT, "pool return pool-1 --force"],
  [`${NEW_SLOT}; rimz worktree release pool-1`, "pool get"],
  [`${NEW_SLOT}; rimz worktree release pool-1`, "pool prune"],
];

const write = fc.constantFrom(...Object.keys(WRITES));
const story = fc.record({
  verb: fc.constantFrom(...VERBS),
  before: fc.array(write, { maxLength: 3 }),
  during: fc.array(fc.tuple(fc.nat(40), fc.oneof(write, write, fc.constantFrom(...Object.keys(MISHAPS)))), {
    minLength: 1,
    maxLength: 4,
  }),
});

/** A word counts once its writer has been told that the write succeeded. */
const written = (kind, word) => `${WRITES[kind](word)} && echo ${word} >> $ROOT/written`;

async function play(world, { verb: [make, command], before, during }) {
  // Only force gets past uncommitted work, so the other verbs start with what they can get past.
  const first = command.includes("--force") ? before : before.map(() => "ignored");
  await world.sh(`${make}; cd $TREES/*; : > $ROOT/written
    ${["ignored", ...first].map((kind, index) => written(kind, `word${index}x`)).join("\n")}
    (cd /; exec sleep 600) < . &> /dev/null & echo $! > $ROOT/anchor`);

  // A writer reaches the folder through an open descriptor, as one that stood in it would, under whatever name it has.
  const inFolder = (script) =>
    `(cd -P /proc/$(cat $ROOT/anchor)/fd/0 && env -i HOME=$HOME PATH=$PATH ROOT=$ROOT sh -c '${script}')`;
  const events = during.map(
    ([step, kind], index) =>
      `if [ $step -ge ${step} ] && mkdir $ROOT/event${index}; then ${MISHAPS[kind] ?? inFolder(written(kind, `late${index}x`))}; fi`,
  );
  const script = `echo >> $ROOT/steps; step=$(wc -l < $ROOT/steps); { ${events.join("\n")}\n} < /dev/null &> /dev/null`;
  await intercept(world, script)(command.split(" "));

  await world.sh("git worktree prune; git reflog expire --expire=now --all; git gc -q --prune=now");
  for (const [index, { id }] of (await world.json("worktree", "restore")).restorable.entries())
    await world.json("worktree", "restore", id, "--as", `back${index}`);
  const found = await world.sh(`git log --branches --patch
    for tree in $TREES/*; do grep -rh --exclude=.git x $tree || true; git -C $tree diff --cached; git -C $tree log --patch; done`);
  return world
    .read("written")
    .split("\n")
    .filter((word) => !found.includes(word));
}

test.skipIf(process.platform !== "linux")(
  "no writer, interrupt or kill makes a removal or a reset lose a byte",
  { timeout: 900_000 },
  () =>
    fc.assert(
      fc.asyncProperty(story, async (steps) => {
        const world = await World.create();
        expect(await play(world, steps).finally(() => world.dispose())).toEqual([]);
      }),
      { ...seeded(2026, 25), endOnFailure: true },
    ),
);
