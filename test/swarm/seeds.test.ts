import { MODES, testIn } from "../sandbox/confined.ts";
import { describe, expect, test } from "../support/test.ts";
import { CHECK, FIX, swarm } from "./swarms.ts";

const SEEDS = `put .env KEY=hunter2; put local/keys/a hunter2-a; put cache/model hunter2-model
  commit . .worktreeinclude $'.env\\nlocal/'; commit . .worktreelink cache`;

/** The paths in any commit of these revisions that hold the secret or are the link. */
const leaks = (world, revisions = "--all") =>
  world.sh(`for id in $(git rev-list ${revisions}); do
    git grep -l hunter2 $id | cut -d: -f2 || :; git ls-tree --name-only $id cache; done | sort -u`);

test("no commit of rimz's holds a seed, whatever the agent does to it", async ({ world }) => {
  await world.sh(SEEDS);
  const { candidates } = await swarm(world, {
    claude: `printf '!cache\\n' > .gitignore; echo mine > local/new; ${FIX}`,
    codex: `git add -f .env local cache; ${FIX}`,
    gemini: `mv .env settings; cp local/keys/a b.txt; ${FIX}`,
  });
  expect(candidates).toMatchObject(Array.from({ length: 3 }, () => ({ state: "ready", flags: [] })));
  expect(await leaks(world)).toBe("");
  const changed = ({ branch }) => world.sh(`git diff --name-only main ${branch}`);
  expect(await Promise.all(candidates.map(changed))).toEqual([".gitignore\na.txt\nlocal/new", "a.txt", "a.txt"]);
  expect(world.read(world.tree(candidates[1].branch, ".env"))).toBe("KEY=hunter2\n");

  await world.sh(": > $REPO/.git/info/exclude; git add -A; git commit -qm control", {
    cwd: world.tree(candidates[0].branch),
  });
  expect(await leaks(world)).toBe(".env\ncache\nlocal/keys/a");
});

test("what the hook made stays out once it is no longer ignored, as does a seed with no record", async ({ world }) => {
  await world.sh(SEEDS);
  world.config(
    `[agents.worktree.hooks]\ncreated = "mkdir node_modules; echo hunter2 | tee node_modules/x > .env.local"`,
  );
  const claude = `rm "$(git rev-parse --git-dir)/rimz-seeds.json"; : > .gitignore; git add .env .env.local; ${FIX}`;
  expect(await swarm(world, { claude })).toMatchObject({ winner: "c1" });
  expect(await leaks(world)).toBe("");
});

test("a seeded folder of more paths than a command line holds stays out", async ({ world }) => {
  await world.sh(`mkdir local; cd local; for n in $(seq 1200); do echo hunter2 > "$n-${"x".repeat(200)}"; done; cd ..
    commit . .worktreeinclude local/`);
  expect(await swarm(world, { claude: `: > .gitignore; git add local/1*; ${FIX}` })).toMatchObject({ winner: "c1" });
  expect(await leaks(world)).toBe("");
});

test("a file that is tracked, or equals a tracked one, is no seed", async ({ world }) => {
  await world.sh("commit . defaults KEY=changeme; cp defaults .env; commit . .worktreeinclude $'.env\\nb.txt'");
  const { candidates } = await swarm(world, { claude: `cp defaults more; echo x >> b.txt; ${FIX}` });
  expect(await world.sh(`git diff --name-only main ${candidates[0].branch}`)).toBe("a.txt\nb.txt\nmore");
});

test("a candidate that committed a seed never wins, and merges only as a squash without it", async ({ world }) => {
  await world.sh(SEEDS);
  const result = await swarm(world, { claude: `${FIX}; git add -f .env; git commit -qam fix` });
  expect(result).toMatchObject({ exitCode: 1, winner: null });
  expect(result.candidates[0].flags).toEqual([{ flag: "committed-seeds", paths: [".env"] }]);
  expect(await leaks(world)).toBe(".env");

  expect((await world.failure("swarm", "merge", "c1")).hint).toContain("--squash");
  await world.json("swarm", "merge", "c1", "--squash");
  expect(await leaks(world, "main")).toBe("");
  expect(await world.sh(`${CHECK}; cat .env`)).toBe("KEY=hunter2");
});

test("an autostash holds no seed that git has stopped ignoring, and refuses a staged one", async ({ world }) => {
  await world.sh(SEEDS);
  await swarm(world, { claude: FIX });
  await world.sh("commit . .gitignore cache; echo mine >> b.txt; git add .env");
  expect((await world.failure("swarm", "merge", "c1", "--autostash")).message).toContain("seeded files (.env)");
  await world.sh("git reset -q");
  await world.json("swarm", "merge", "c1", "--autostash");
  const objects = await world.sh("git cat-file --batch --batch-all-objects | tr -d '\\0'");
  expect([objects.includes("\nmine"), objects.includes("hunter2-a")]).toEqual([true, false]);
});

test("worktree merge refuses commits that hold a seed, even one that a later commit deletes", async ({ world }) => {
  await world.sh(`${SEEDS}; rimz worktree new t; cd "$TREES/t"; git add -f .env; git commit -qm oops
    git rm -q --cached .env; change . a.txt 5 fixed`);
  expect((await world.failure("worktree", "merge", "t", "--yes")).message).toContain("seeded files (.env)");
  await world.sh("git reset -q --soft main; git commit -qm fix", { cwd: world.tree("t") });
  expect((await world.json("worktree", "merge", "t", "--yes")).outcome).toBe("landed");
});

describe.each(MODES)("%s isolation", (mode) => {
  testIn(mode)("a seed that was staged inside stays out", async ({ world }) => {
    await world.sh(SEEDS);
    world.config(`[isolation]\nengine = "podman"\n[agents.commands]\nmend = ": > .gitignore; git add .env; ${FIX}"`);
    const flags = ["--agents", "mend", "--isolation", mode, "--test-cmd", CHECK];
    expect(await world.json("swarm", "fix", ...flags)).toMatchObject({ winner: "c1" });
    expect(await leaks(world)).toBe("");
  });
});

test("worktree merge refuses a copy of a linked file", async ({ world }) => {
  await world.sh(
    `put .env KEY=secret; commit . .worktreelink .env; rimz worktree new t; commit "$TREES/t" notes KEY=secret`,
  );
  expect((await world.failure("worktree", "merge", "t", "--yes")).message).toContain("notes");
});
