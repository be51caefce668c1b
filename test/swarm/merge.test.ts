import { expect, test } from "../support/test.ts";
import { BOTCH, CHECK, FIX, latest, resultOf, swarm } from "./swarms.ts";

const TWO_COMMITS = `echo new > new.txt; git add .; git commit -qm first; ${FIX}`;
const EVERYTHING = "git rev-parse HEAD; git status --porcelain; git diff; git diff --cached; git stash list; cat *.txt";

test("an id is a candidate of the latest task, of a named one, or a task's winner", async ({ world }) => {
  const { task } = await swarm(
    world,
    { claude: BOTCH, codex: FIX },
    "--test-cmd",
    "touch litter; grep -qx fixed a.txt",
  );
  const later = await swarm(world, { claude: "echo later >> b.txt", codex: BOTCH });
  const diff = async (...words) => (await world.rimz("swarm", "diff", ...words)).stdout;
  expect(await diff("c1")).toContain("+later");
  expect(await diff(`${task.slice(0, 6)}/c1`)).toContain("+wrong");
  expect(await diff(task, "--stat")).toMatch(/a\.txt.*\n 1 file changed/);
  expect(await world.failure("swarm", "diff", later.task)).toMatchObject({ exitCode: 2, code: "AMBIGUOUS_REF" });
  expect(await world.failure("swarm", "merge", "c3")).toMatchObject({ exitCode: 3 });
  expect(await world.failure("swarm", "purge", "nothing")).toMatchObject({ exitCode: 3 });
});

test("a merge fast-forwards, joins or squashes, and only once", async ({ world }) => {
  await swarm(world, { claude: TWO_COMMITS });
  const merge = async (...flags) => (await world.json("swarm", "merge", "c1", ...flags)).outcome;
  const history = () => world.sh("git log --first-parent --format=%s; git status --porcelain");

  expect([await merge(), await merge()]).toEqual(["merged", "already-merged"]);
  expect(await history()).toBe("fix line 5\nfirst\nstart");
  await world.sh("git reset -q --hard HEAD~2; change . a.txt 20 mine");
  expect(await merge()).toBe("merged");
  expect(await history()).toMatch(/^Merge candidate c1 .*\nwrite a.txt\nstart$/);
  await world.sh("git reset -q --hard HEAD^");
  expect([await merge("--squash"), await merge("--squash")]).toEqual(["squashed", "already-merged"]);
  expect(await history()).toBe("fix line 5\nwrite a.txt\nstart");
  expect(world.read("app/a.txt")).toMatch(/fixed[^]*mine/);
  expect((await latest(world)).candidates[0].state).toBe("merged");
});

test.for([
  ["a dirty checkout", "echo mine >> b.txt", [], "DIRTY"],
  ["a conflict", "change . a.txt 5 mine; echo mine >> b.txt", ["--autostash", "--squash"], "MERGE_CONFLICT"],
  ["an edit that would conflict", "put a.txt mine", ["--autostash"], "MERGE_CONFLICT"],
  ["an untracked file in the way", "put new.txt mine", ["--autostash"], "MERGE_CONFLICT"],
  [
    "an ignored file in the way",
    "echo new.txt >> .git/info/exclude; put new.txt mine; put b.txt mine; git add b.txt",
    ["--autostash"],
    "DIRTY",
  ],
])("%s is refused, and nothing changes", async ([, setUp, flags, code], { world }) => {
  await swarm(world, { claude: TWO_COMMITS });
  const before = await world.sh(`${setUp}; ${EVERYTHING}`);
  expect(await world.failure("swarm", "merge", "c1", ...flags)).toMatchObject({ exitCode: 5, code });
  expect(await world.sh(EVERYTHING)).toBe(before);
});

test("--autostash carries staged, unstaged and untracked changes across", async ({ world }) => {
  await swarm(world, { claude: FIX });
  await world.sh("put b.txt older; git stash -q; put b.txt staged; git add b.txt; echo mine >> a.txt; put loose x");
  await world.json("swarm", "merge", "c1", "--autostash");
  expect(await world.sh("git status --porcelain; git stash list --format=%gd")).toBe(
    " M a.txt\nM  b.txt\n?? loose\nstash@{0}",
  );
  expect(world.read("app/a.txt")).toMatch(/fixed[^]*mine/);
});

test("an autostash that cannot be put back is a failure, and the stash keeps it", async ({ world }) => {
  await swarm(world, { claude: FIX });
  world.write("app/.git/hooks/post-merge", "#!/bin/sh\necho generated > b.txt", { mode: 0o755 });
  await world.sh("echo mine >> b.txt");
  const { exitCode, stderr } = await world.rimz("swarm", "merge", "c1", "--autostash");
  expect([exitCode, stderr]).toEqual([5, expect.stringContaining("has landed, but")]);
  expect(await world.sh(`${CHECK}; git show stash:b.txt | tail -n 1`)).toBe("mine");
});

test.for([
  ["a commit", "commit . late x", "TREE_KEPT"],
  ["an edit", "put late x", "DIRTY"],
])("%s made after the tests is merged only once it is tested", async ([, change, code], { world }) => {
  const tests = `echo litter > litter; echo litter >> b.txt; ${CHECK}`;
  const { task, candidates } = await swarm(world, { claude: FIX }, "--test-cmd", tests);
  await world.sh(change, { cwd: world.tree(candidates[0].branch) });
  expect(await world.failure("swarm", "merge", task)).toMatchObject({
    code,
    hint: expect.stringContaining("--re-run"),
  });
  expect(await world.sh("git log --format=%s")).toBe("start");

  await world.json("swarm", "eval", "--re-run");
  await world.json("swarm", "merge", task);
  expect(await world.sh("git ls-files late litter")).toBe("late");
});

test("a base that the destination lacks is not merged along, until it has landed", async ({ world }) => {
  await world.sh("git switch -qc topic; commit . unfinished x; git switch -q main");
  await swarm(world, { claude: FIX }, "--base", "topic");
  expect((await world.failure("swarm", "merge", "c1")).hint).toContain("git cherry-pick");
  expect(world.exists("app/unfinished")).toBe(false);
  await world.sh("squash topic");
  expect((await world.json("swarm", "merge", "c1", "--squash")).outcome).toBe("squashed");
});

test("a base that is only ahead on the remote is merged along", async ({ world }) => {
  await world.sh("commit . newer x; publish; git reset -q --hard HEAD^");
  await swarm(world, { claude: FIX }, "--base", "fresh");
  expect((await world.json("swarm", "merge", "c1")).outcome).toBe("merged");
});

test("an agent that goes back behind the base, or onto another branch, is merged as tested", async ({ world }) => {
  await world.sh("git branch release; commit . regression x");
  const release = await world.sh("git rev-parse release");
  await swarm(world, { claude: `git switch -q release; ${FIX}` });
  await world.json("swarm", "merge", "c1");
  expect(await world.sh(`${CHECK}; git ls-files regression; git rev-parse release`)).toBe(release);
});

test("with a swarm that cannot be read, c1 is never taken for an older one's", async ({ world }) => {
  const older = await swarm(world, { claude: FIX });
  const { task } = await swarm(world, { claude: BOTCH });
  world.write(`app/.git/rimz/swarms/${task}/task.json`, "{");
  expect((await world.failure("swarm", "merge", "c1")).message).toContain("cannot be read");
  expect((await world.failure("swarm", "purge", "--all")).message).toContain("cannot be read");
  expect((await world.json("swarm", "merge", `${older.task}/c1`)).outcome).toBe("merged");
});

test("purge leaves nothing of its task, respects a claim, and can be undone", async ({ world }) => {
  const { task, candidates } = await swarm(world, { claude: BOTCH, codex: FIX });
  const other = await swarm(world, { claude: FIX });
  const [loser, winner] = candidates.map(({ branch }) => branch);
  world.write(world.tree(loser, "draft"), "mine");

  await world.json("worktree", "lease", winner);
  expect(await world.failure("swarm", "purge", task)).toMatchObject({ code: "TREE_KEPT" });
  expect(world.exists(world.tree(loser))).toBe(true);
  await world.json("worktree", "release", winner);

  expect((await world.rimz("swarm", "purge", task)).stdout).toContain("checked: 0 trees and 0 branches left");
  expect((await world.json("swarm", "list")).tasks).toMatchObject([{ task: other.task }]);
  await world.json("worktree", "park", other.candidates[0].branch);
  const parked = resultOf(await world.rimz("swarm", "purge", "--all", "--json"));
  expect(parked).toMatchObject({ exitCode: 5, left: { branches: [other.candidates[0].branch] } });
  await world.json("swarm", "merge", "c1");
  await world.json("swarm", "purge", "--all");
  expect(await world.sh('git branch --format="%(refname)"; ls "$TREES" .git/rimz/swarms | grep -c swarm- || :')).toBe(
    "refs/heads/main\n0",
  );

  await world.json("worktree", "restore", loser);
  expect([world.read(world.tree(loser, "draft")), await world.sh(`git log -1 --format=%s ${loser}`)]).toEqual([
    "mine",
    "wrong",
  ]);
});
