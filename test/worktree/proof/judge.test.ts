import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { findTrunk } from "../../../src/git/branches.ts";
import { openRepository } from "../../../src/git/repository.ts";
import { describe, expect, test } from "../../support/test.ts";
import { PROJECT } from "../../support/world.ts";
import { ask, landingAfter, tell, workOf } from "./story.ts";

afterEach(() => vi.unstubAllEnvs());

const STACK = `git switch -qc base; commit "$REPO" base.txt 1; change "$REPO" b.txt 9 base; git switch -q main; cut base
  change "$T" a.txt 5 one`;
const onBase = (story) => `git switch -q base; ${story}; git switch -q main`;

const TARGETS = {
  "a live base takes the work": [`${STACK}; ${onBase("squash t")}`, "landed", "base"],
  "the trunk does not stand in for a live base": [`${STACK}; pick t`, "unlanded", "base"],
  "the trunk stands in for a deleted base": [`${STACK}; squash base; git branch -qD base; squash t`, "landed", "main"],
  "the trunk stands in for a landed base": [`${STACK}; squash base`, "unlanded", "main"],
  "the trunk edited the base's lines before it took the rest": [
    `${STACK}; squash base; git branch -qD base; change "$REPO" b.txt 9 later; pick t`,
    "landed",
    "main",
  ],
  "the base went on before it landed": [
    `${STACK}; ${onBase('change "$REPO" b.txt 9 again')}; squash base; pick t`,
    "landed",
    "main",
  ],
  "an abandoned base's commits are the tree's to keep": [`${STACK}; git branch -qD base; pick t`, "unlanded", "main"],
  "the tree undoes part of its landed base": [
    `${STACK}; squash base; git branch -qD base; pick t; rm "$T/base.txt"; save "$T"`,
    "unlanded",
    "main",
  ],
  "a base that never moved has not landed": ['git branch base; trunk; cut base; commit "$T" x 1', "unlanded", "base"],
  "a local base's upstream counts": ["publish; two; squash t; git push -q; git reset -q --hard @~", "landed", "main"],
  "a remote base's local branch does not": [
    'publish; cut origin/main; commit "$T" x 1; git merge -q t',
    "unlanded",
    "origin/main",
  ],
  "a tag as the base leaves the trunk": ['git tag v1; cut v1; commit "$T" x 1; squash t', "landed", "main"],
};

describe("the target", () => {
  test.for(Object.entries(TARGETS))("%s", async ([, [story, state, target]], { world }) => {
    expect(await landingAfter(world, story)).toMatchObject({ state, target });
  });

  test("is never the tree's own branch", async ({ world }) => {
    const landing = await landingAfter(world, "two; git switch -q --detach; git branch -qD main", {
      baseRefName: "refs/heads/t",
    });
    expect(landing).toMatchObject({ state: "unknown", target: null });
  });

  test("the trunk is the remote's default branch, else main, master or the main checkout's", async ({ world }) => {
    const trunkAfter = async (story) =>
      tell(world, story).then(async () => findTrunk(await openRepository(world.repo)));
    expect(await trunkAfter("git branch -m work")).toEqual({ name: "work", local: "refs/heads/work", remote: null });
    expect(await trunkAfter("git branch master")).toMatchObject({ name: "master" });
    expect(await trunkAfter("git branch main")).toMatchObject({ name: "main" });
    expect(await trunkAfter("git branch dev; publish; git remote set-head origin dev; git branch -qD dev")).toEqual({
      name: "dev",
      local: null,
      remote: "refs/remotes/origin/dev",
    });
  });
});

describe("a tree with no commits of its own", () => {
  const OFF_TRUNK = 'git switch -qc base; commit "$REPO" x 1; git switch -q main; cut base; git branch -qD base';

  test("is landed and empty", async ({ world }) => {
    expect(await landingAfter(world, "cut; trunk")).toMatchObject({ state: "landed", empty: true, ahead: 0 });
  });

  test("needs another ref to hold its HEAD", async ({ world }) => {
    expect(await landingAfter(world, `${OFF_TRUNK}; git update-ref refs/rimz/saved t`)).toMatchObject({
      state: "unlanded",
    });
    expect(await landingAfter(world, "git tag -m v1 v1 t")).toMatchObject({ state: "landed", proof: { target: "v1" } });
  });

  test("is not held by another tree that is just as empty", async ({ world }) => {
    const landing = await landingAfter(world, `${OFF_TRUNK}; git worktree add -q -b twin "$TREES/twin" t`);
    expect(landing.state).toBe("unlanded");
  });
});

describe("a merged pull request", () => {
  test("proves its own commits, on its own target", async ({ world }) => {
    const [first, second] = (await tell(world, "two; git rev-parse t~ t")).split("\n");
    const merged = (commits, target) => ({ mergedPullRequest: { commits, target, mergeCommit: "f".repeat(40) } });
    expect((await landingAfter(world, "", merged([first], "main"))).state).toBe("unlanded");
    expect((await landingAfter(world, "", merged([first, second], "release"))).state).toBe("unlanded");
    expect((await landingAfter(world, "", merged([first, second], "main"))).proof).toEqual({
      method: "merged-pr",
      target: "main",
      commit: "f".repeat(40),
    });
  });
});

describe("an incomplete clone", () => {
  const reclone = (how) => `mv "$REPO" "$ROOT/source"; git -C "$ROOT/source" config uploadpack.allowFilter true
    git clone -q ${how} "file://$ROOT/source" "$REPO"; cd "$REPO"`;
  const upstream = (story) => `(REPO="$ROOT/source"; cd "$REPO"; ${story})`;

  test("with no merge base is unknown until it is deepened", async ({ world }) => {
    const story = `trunk; ${reclone("--depth 1")}; cut origin/main; change "$T" a.txt 5 one
      ${upstream('trunk; change "$REPO" a.txt 5 one; trunk')}; git fetch -q --depth 1`;
    expect(await landingAfter(world, story)).toMatchObject({
      state: "unknown",
      doubt: expect.stringContaining("--unshallow"),
    });
    expect((await landingAfter(world, "git fetch -q --unshallow")).state).toBe("landed");
  });

  test("that is shallow below the fork still gives verdicts", async ({ world }) => {
    expect((await landingAfter(world, `trunk; ${reclone("--depth 1")}; two; trunk`)).state).toBe("unlanded");
    expect((await landingAfter(world, "squash t")).state).toBe("landed");
  });

  test("that lacks files fetches none, and is unknown only where it needs them", async ({ world }) => {
    const story = `${reclone("--filter=blob:none")}; cut origin/main; change "$T" a.txt 5 one
      ${upstream('change "$REPO" a.txt 5 one; change "$REPO" a.txt 25 x')}; git fetch -q`;
    expect((await landingAfter(world, story)).state).toBe("landed");
    expect((await landingAfter(world, 'change "$T" a.txt 12 two')).state).toBe("unknown");
    expect((await landingAfter(world, "git merge -q origin/main")).state).toBe("unlanded");
  });
});

test("a merge driver in the user's own config or environment takes no part", async ({ world }) => {
  await world.sh(`git config --global merge.ours.driver true; git config --global merge.default ours
    put ~/.config/git/attributes '* merge=ours'`);
  vi.stubEnv("HOME", world.home);
  vi.stubEnv("GIT_CONFIG_PARAMETERS", "'merge.text.driver=true' 'merge.ours.driver=true'");
  expect((await landingAfter(world, 'two; change "$REPO" a.txt 28 x')).state).toBe("unlanded");
});

describe("what is missing", () => {
  const missingAfter = async (world, story) => {
    await tell(world, story);
    const work = await workOf(world);
    return ask(world, (judge) => judge.missing(work));
  };

  test("leaves out what landed, even if the trunk has edited it since", async ({ world }) => {
    const story = 'two; squash t; change "$REPO" a.txt 5 later; commit "$T" src/née.ts x';
    expect(await missingAfter(world, story)).toEqual(["src/née.ts"]);
    expect(await missingAfter(world, 'change "$REPO" a.txt 5 one; commit "$REPO" src/née.ts x')).toEqual([]);
  });

  test("includes an undo that the branch's net change hides", async ({ world }) => {
    const story = 'two; commit "$T" debug.log x; squash t; rm "$T/debug.log"; save "$T"';
    expect(await missingAfter(world, story)).toEqual(["debug.log"]);
    expect(await missingAfter(world, 'commit "$T" c.txt x')).toEqual(["c.txt", "debug.log"]);
  });
});

describe("the cache", () => {
  const CACHE = "app/.git/rimz/landing-cache.json";

  /** The git commands that one more verdict takes, sorted, since some run side by side. */
  async function gitCommands(world) {
    const work = await workOf(world);
    world.write("trace", "");
    vi.stubEnv("GIT_TRACE", join(world.root, "trace"));
    await ask(world, (judge) => judge.landing(work));
    vi.unstubAllEnvs();
    return world
      .read("trace")
      .match(/(?<=built-in: git )\S+/g)
      .sort();
  }

  test("answers without a search, also once the trunk has moved on", async ({ world }) => {
    await landingAfter(world, "two; squash t");
    expect(await gitCommands(world)).toEqual(["config", "for-each-ref", "rev-parse"]);
    await tell(world, "trunk");
    expect(await gitCommands(world)).toEqual(["config", "for-each-ref", "merge-base", "rev-parse"]);
  });

  test("follows the trunk when it gains or loses the work", async ({ world }) => {
    expect((await landingAfter(world, "two")).state).toBe("unlanded");
    expect((await landingAfter(world, "squash t")).state).toBe("landed");
    expect((await landingAfter(world, "git reset -q --hard @~; trunk")).state).toBe("unlanded");
  });

  test("notices when the trunk takes the first of two commits that cancel out", async ({ world }) => {
    expect((await landingAfter(world, 'cut; commit "$T" x 1; git -C "$T" revert --no-edit @')).state).toBe("landed");
    expect((await landingAfter(world, "trunk; pick t~")).state).toBe("unlanded");
  });

  test("is replaced when damaged, left alone when newer, and done without when unwritable", async ({ world }) => {
    world.write(CACHE, "{");
    expect((await landingAfter(world, "two; squash t")).state).toBe("landed");
    expect(JSON.parse(world.read(CACHE)).version).toBe(1);
    world.write(CACHE, '{"version":2}');
    expect((await landingAfter(world, "")).state).toBe("landed");
    expect(world.read(CACHE)).toBe('{"version":2}');
    expect((await landingAfter(world, "rm -r .git/rimz; touch .git/rimz")).state).toBe("landed");
  });

  test("opens the records of the first release", async ({ world }) => {
    mkdirSync(join(world.repo, ".git/rimz"));
    for (const name of ["landing-cache.json", "radar-cache.json"]) {
      copyFileSync(join(PROJECT, "test/fixtures/records", name), join(world.repo, ".git/rimz", name));
    }
    const entries = (name) => JSON.parse(world.read(`app/.git/rimz/${name}-cache.json`)).entries;
    const before = { landing: entries("landing"), radar: entries("radar") };
    await tell(world, "two");
    const work = await workOf(world);
    await ask(world, (judge) => judge.conflicts([{ name: "t", work }]));
    for (const name of ["landing", "radar"]) {
      expect(entries(name)).toMatchObject(before[name]);
      expect(entries(name)).not.toEqual(before[name]);
    }
  });
});

test("judging leaves no objects and no scratch files", async ({ world }) => {
  await tell(world, 'two; change "$REPO" a.txt 9 x; mkdir "$ROOT/tmp"');
  const objects = await world.sh("git count-objects");
  vi.stubEnv("TMPDIR", join(world.root, "tmp"));
  expect((await landingAfter(world, "")).state).toBe("unlanded");
  expect(await world.sh("git count-objects")).toBe(objects);
  expect(readdirSync(join(world.root, "tmp"))).toEqual([]);
});
