import fc from "fast-check";
import { seeded } from "../../support/seeded.ts";
import { snapshot } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const path = fc.constantFrom(
  "a.txt",
  "b.txt",
  "d",
  "d/f",
  "d/e/g",
  "new",
  ".env",
  "local/x",
  "local/y/z",
  "with space",
);

/** Any of these may fail in the state that the ones before it left, which is as good a state as any. */
const action = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(path, fc.nat(999)).map(([file, text]) => `rm -rf '${file}'; put '${file}' ${text}`),
  },
  ...[
    "rm -rf",
    "chmod 700",
    "ln -sfn elsewhere",
    "git add -f",
    "git add -N",
    "git rm -rq --cached",
    "git update-index --assume-unchanged",
    "git update-index --skip-worktree",
  ].map((command) => ({
    weight: 1,
    arbitrary: path.map((file) => `${command} '${file}'`),
  })),
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      "git add -A",
      "git commit -qm step",
      "git commit -qam step",
      "git switch -q --detach",
      "git merge -q side",
      "git cherry-pick side",
    ),
  },
);

test(
  "whatever state a tree is in, remove and restore give back the same bytes",
  { timeout: 900_000 },
  async ({ world }) => {
    await world.sh("commit . d/f 1; git switch -qc side; change . a.txt 1 side; commit . new side; git switch -q main");
    let trees = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(action, { minLength: 3, maxLength: 14, size: "max" }), async (actions) => {
        const name = `t${trees++}`;
        await world.sh(
          `rimz worktree new ${name}; cd $TREES/${name}; ${actions.map((step) => `(${step}) || true`).join("\n")}`,
        );
        const before = await snapshot(world, world.tree(name));
        await world.sh(`rimz worktree remove ${name} --force; git gc -q --prune=now; rimz worktree restore ${name}`);
        expect(await snapshot(world, world.tree(name))).toEqual(before);
      }),
      { ...seeded(2026, 25), endOnFailure: true },
    );
  },
);
