// Random batches of green, bad, conflicting and stacked trees, landed with real git and a real check.
import fc from "fast-check";
import { seeded } from "../support/seeded.ts";
import { expect, test } from "../support/test.ts";
import { World } from "../support/world.ts";
import { project } from "./project.ts";

const batch = fc.record({
  trees: fc.array(
    fc.record({
      kind: fc.constantFrom("green", "green", "bad", "left", "right", "clash", "clash"),
      stackedOn: fc.option(fc.nat(), { freq: 2 }),
      rank: fc.nat(),
    }),
    { minLength: 4, maxLength: 7 },
  ),
  squash: fc.boolean(),
  trunkMoves: fc.boolean(),
});

const WORK = {
  green: () => ":",
  bad: (name) => `commit $TREES/${name} bad-${name} 1`,
  left: (name) => `commit $TREES/${name} left ${name}`,
  right: (name) => `commit $TREES/${name} right ${name}`,
  clash: (name) => `change $TREES/${name} a.txt 5 ${name}`,
};

test("the destination always passes, no commit is lost, and a tree that can land does", async () => {
  const property = fc.asyncProperty(batch, async ({ trees: drawn, squash, trunkMoves }) => {
    const world = await World.create();
    try {
      const { sh, land } = project(world);
      const trees = drawn.map(({ stackedOn, ...tree }, index) => ({
        ...tree,
        name: `t${index}`,
        parent: stackedOn === null || index === 0 ? undefined : stackedOn % index,
      }));
      for (const { name, kind, parent } of trees)
        await sh(`tree ${name} ${name} ${parent === undefined ? "" : `--base t${parent}`}; ${WORK[kind](name)}`);
      if (trunkMoves) await sh("change $REPO b.txt 5 trunk");
      const heads = (await sh(`git rev-parse ${trees.map(({ name }) => name).join(" ")}`)).split("\n");

      const order = trees.toSorted((a, b) => a.rank - b.rank).map(({ name }) => name);
      const result = await land(...order, ...(squash ? ["--squash"] : []));
      await sh(`bash $ROOT/check.sh; test -z "$(git status --porcelain; git log --merges --oneline)"`);
      const hasLanded = (index) => result.trees.find(({ name }) => name === `t${index}`).outcome === "landed";
      const isGreen = ({ kind, parent }) => kind === "green" && (parent === undefined || hasLanded(parent));
      for (const [index, tree] of trees.entries()) {
        const { name, kind, parent } = tree;
        expect(world.exists(`app/${name}`), name).toBe(hasLanded(index));
        if (isGreen(tree)) expect(hasLanded(index), name).toBe(true);
        if (hasLanded(index))
          expect([kind === "bad", parent === undefined || hasLanded(parent)]).toEqual([false, true]);
        else expect(await sh(`git -C $TREES/${name} rev-parse HEAD`)).toBe(heads[index]);
      }
      expect(result.exitCode).toBe(trees.every((_, index) => hasLanded(index)) ? 0 : 5);

      if (result.from !== result.to) await sh("rimz land --undo --yes");
      expect(await sh(`git rev-parse main ${trees.map(({ name }) => name).join(" ")}`)).toBe(
        [result.from, ...heads].join("\n"),
      );
    } finally {
      await world.dispose();
    }
  });
  await fc.assert(property, { ...seeded(19, 6), endOnFailure: true });
}, 900_000);
