import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { entryAt } from "../../../src/base/files.ts";
import { seeded } from "../../support/seeded.ts";
import { filesIn, snapshot } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

/** Some are folders of others, and the `.crlf` one is converted by git. */
const path = fc.constantFrom("a.txt", "b.txt", "d", "d/e", "d/e/f", "x.crlf", "sp ace*", "new\nline", "é/ü", ":-dash");
const bytes = fc.oneof(fc.constantFrom("", "one\n", "one\r\ntwo\n"), fc.uint8Array({ maxLength: 20 }));

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ path, bytes, mode: fc.constantFrom(0o644, 0o644, 0o755) }) },
  fc.record({ path, link: fc.constantFrom("a.txt", "nowhere", "..") }),
  fc.record({ path }),
  { weight: 2, arbitrary: fc.record({ path, git: fc.constantFrom("add", "add -N", "rm -rqf --cached") }) },
  {
    weight: 3,
    arbitrary: fc.record({
      git: fc.constantFrom(
        "add -A",
        "commit -qm work",
        "commit -q --amend -m again",
        "reset -q --hard main",
        "clean -qfd",
        "checkout -q --detach",
        "checkout -q t",
        "stash -q",
        "stash apply -q",
      ),
    }),
  },
);

async function take(world, { path, bytes, mode, link, git }) {
  const root = world.tree("t");
  // A step that git refuses leaves a state too.
  if (git)
    return world.run("git", ["--literal-pathspecs", ...git.split(" "), ...(path ? ["--", path] : [])], { cwd: root });
  const file = join(root, path);
  for (const folder of ["d", "d/e"].filter((one) => path.startsWith(`${one}/`)))
    if (entryAt(join(root, folder))?.isDirectory() === false) rmSync(join(root, folder));
  rmSync(file, { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true });
  if (link) symlinkSync(link, file);
  if (bytes === undefined) return;
  writeFileSync(file, bytes);
  chmodSync(file, mode);
}

test("rewind restores random states exactly, from each other and after a gc", async ({ world }) => {
  await world.sh(
    "commit . .gitattributes '*.crlf text eol=crlf'; rimz worktree new t; put $TREES/t/local/ignored kept",
  );
  const ignored = filesIn(world.tree("t", "local"));
  const states = fc.array(fc.array(step, { minLength: 3, maxLength: 10, size: "max" }), { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(states, async (changes) => {
    const taken = [];
    for (const steps of changes) {
      for (const one of steps) await take(world, one);
      const state = await snapshot(world, world.tree("t"));
      taken.push({ state, id: (await world.json("worktree", "checkpoint", "t")).id });
      expect(await snapshot(world, world.tree("t"))).toEqual(state);
    }
    await world.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    for (const { id, state } of [taken[0], taken[2], taken[1]]) {
      expect(await world.json("worktree", "rewind", "t", id)).toMatchObject({ spared: [] });
      expect(await snapshot(world, world.tree("t"))).toEqual(state);
    }
    await world.sh("git fsck --no-dangling");
    expect(filesIn(world.tree("t", "local"))).toEqual(ignored);
  });
  // Each run goes on from the state that the last one left, so a failure cannot be shrunk.
  await fc.assert(property, { ...seeded(21, 6), endOnFailure: true });
});
