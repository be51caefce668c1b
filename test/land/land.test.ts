import { describe, expect, test } from "../support/test.ts";
import { intercept, onceAt, signalRimz } from "../worktree/intercept.ts";
import { project, reportingAgent } from "./project.ts";

test("a batch costs one check, lands in a line with its authors, and is reclaimed", async ({ world }) => {
  const { sh, land, runs, subjects } = project(world);
  await sh(`tree b; tree a; GIT_AUTHOR_NAME=Other tree c; rimz worktree new idle; commit $REPO later 1`);
  const result = await land("--all");
  expect(result).toMatchObject({
    exitCode: 0,
    outcomes: "b:landed a:landed c:landed",
    checkRuns: 1,
    destination: "main",
  });
  expect(runs()).toHaveLength(1);
  expect(await subjects("main")).toEqual(["start", "write later", "write b", "write a", "write c"]);
  expect(
    await world.sh("git log -1 --format=%an; git status --porcelain; git branch --format='%(refname:short)'"),
  ).toBe("Other\nidle\nmain");
});

test("the tree to blame is left out, with the trees stacked on it, and one that only clashed with it lands", async ({
  world,
}) => {
  const { sh, land, answer } = project(world);
  await sh(`tree a left; tree b right; change $TREES/b a.txt 5 b; tree c c --base b; rimz worktree new d; change $TREES/d a.txt 5 d
            rimz worktree new e; change $TREES/e a.txt 5 e`);
  const { exitCode, outcomes, trees } = await land("a", "c", "b", "d", "e");
  expect([exitCode, outcomes]).toEqual([5, "a:landed b:failed c:skipped d:landed e:conflict"]);
  expect(world.read(trees[1].log)).toContain("the check says no");
  expect(trees[2]).toMatchObject({ reason: "it is stacked on b, and lands only with it", next: "rimz land b c" });
  expect(trees[4]).toMatchObject({ reason: "it conflicts with d in a.txt", paths: ["a.txt"] });
  const { worktrees } = await answer("worktree", "list");
  expect(worktrees.map(({ check }) => check && [check.state, check.stale])).toEqual([
    ["failed", false],
    null,
    ["conflict", false],
  ]);
});

test("a destination that fails by itself blames nobody, and takes the tree that mends it", async ({ world }) => {
  const { sh, land } = project(world);
  await sh(
    `commit $REPO bad 1; tree a; tree b; rimz worktree new fix; git -C $TREES/fix rm -q bad; git -C $TREES/fix commit -qm mend`,
  );
  const { outcomes, trees, from, to } = await land("a", "b");
  expect([outcomes, to]).toEqual(["a:skipped b:skipped", from]);
  expect(trees[0].reason).toBe("main fails the check by itself (exit status: 1)");
  expect((await land("--all")).exitCode).toBe(0);
});

test("a plan comes first, and a terminal sees the reason, the next step and the end of the log", async ({ world }) => {
  const { sh, tip, runs } = project(world);
  await sh(`tree a; tree b bad; tree c; put $TREES/c/draft 1`);
  const before = await tip();
  const plan = await world.rimz("land", "--all", "--dry-run");
  expect(plan.stdout).toMatch(
    /land +a +1 commit\n +land +b +1 commit\n +skipped +c +it has uncommitted .*\n +next: rimz land c --commit/,
  );
  expect(await world.failure("land", "a")).toMatchObject({ code: "NEEDS_CONFIRMATION" });
  expect([await tip(), runs()]).toEqual([before, []]);

  const window = await world.window("rimz land --all");
  await window.sees("Go on, and land a, b on main?");
  await window.type("y");
  await window.sees("undo: rimz land --undo");
  expect(await window.screen()).toMatch(
    /landed +a +1 commit, reclaimed\n +failed +b +it fails the check on main with a[^]*│ the check says no/,
  );
});

test("with no command set, a terminal is offered one from the project's files", async ({ world }) => {
  await world.sh(`commit $REPO Makefile "$(printf 'test:\\n\\ttrue')"; rimz worktree new t; commit $TREES/t new 1`);
  world.program("make", "#!/bin/sh\ntest -e new");
  expect(await world.failure("land", "t", "--yes")).toMatchObject({
    exitCode: 2,
    hint: expect.stringContaining("check.command 'make test'"),
  });
  const window = await world.window("rimz check t");
  await window.sees("Save `make test`");
  await window.type("y");
  await window.sees("passed");
  expect((await world.json("config", "get", "check.command")).value).toBe("make test");
});

describe("history", () => {
  test("a squash credits every author, and the next commit lands next time though a driver blurs the proof", async ({
    world,
  }) => {
    const { sh, land, subjects } = project(world);
    await sh(`put merge.sh 'echo merged > "$1"'; put .gitattributes 'b.txt merge=ours-too'; git add .; git commit -qm driver
              git config merge.ours-too.driver 'sh merge.sh %A'; rimz worktree new t; change $TREES/t b.txt 5 mine
              GIT_AUTHOR_NAME=Other GIT_AUTHOR_EMAIL=other@example.com change $TREES/t a.txt 5 one; change $REPO b.txt 5 theirs`);
    const head = await world.sh("git rev-parse t");
    expect((await land("t", "--squash", "--keep")).exitCode).toBe(0);
    expect(await world.sh("cat b.txt; git log -1 --format=%B")).toBe(
      "merged\nwrite b.txt\n\n* write a.txt\n\nCo-authored-by: Other <other@example.com>\n",
    );
    expect(await world.row("t")).toMatchObject({ head, state: "landed" });
    await sh("change $TREES/t a.txt 5 two");
    expect((await land("t")).trees[0]).toMatchObject({ outcome: "landed", reclaimed: true });
    expect(await subjects("main~2..main")).toEqual(["write b.txt", "write a.txt"]);
  });

  test("a tree that settled a conflict by merging lands as one commit", async ({ world }) => {
    const { sh, land } = project(world);
    await sh(`rimz worktree new t; change $TREES/t a.txt 5 mine; change $REPO a.txt 5 theirs
              cd $TREES/t; ! git merge -q main; git checkout -q --ours a.txt; change . a.txt 5 both; commit $REPO later 1`);
    expect((await land("t")).trees[0]).toMatchObject({ outcome: "landed", reclaimed: true });
    expect(await world.sh("sed -n 5p a.txt; git log --merges --oneline; ls later")).toBe("both\nlater");
  });

  test("a stack lands once though its parent was amended, and keeps a commit that the parent dropped", async ({
    world,
  }) => {
    const { sh, land, subjects } = project(world);
    await sh(`tree a; tree b b --base a; put $TREES/a/a amended; git -C $TREES/a commit -qa --amend --no-edit
              tree c; commit $TREES/c moved 1; tree d d --base c; git -C $TREES/c reset -q --hard HEAD~`);
    expect((await land("b", "a", "c", "d")).outcomes).toBe("a:landed b:landed c:landed d:landed");
    expect(await subjects("main")).toEqual(["start", "write a", "write b", "write c", "write moved", "write d"]);
    expect(world.read("app/a")).toBe("amended\n");
  });

  test("what lands is signed if the user signs, and a check or a plan asks for no key", async ({ world }) => {
    const { sh, land, answer } = project(world);
    world.program(
      "signer",
      `#!/bin/sh\ncat > /dev/null; echo >> "$ROOT/signed"; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature`,
    );
    await sh("tree a; tree b; commit $TREES/b more 1; git config commit.gpgSign true; git config gpg.program signer");
    await answer("check", "a", "b", "--together");
    await land("--all", "--dry-run", "--squash");
    expect(world.exists("signed")).toBe(false);
    await land("--all", "--squash");
    expect(await world.sh("git log --format=raw | grep -c ^gpgsig")).toBe("2");
  });
});

test("what is unfit to land is skipped: a seed, another destination, an empty tree, uncommitted work", async ({
  world,
}) => {
  const { sh, land } = project(world);
  await sh(`commit $REPO .gitignore .env; put .env SECRET=12345678; put .worktreeinclude .env; git branch other
            tree a; tree leak; git -C $TREES/leak add -f .env; git -C $TREES/leak commit -qm oops
            tree far far --base other; rimz worktree new none; rimz worktree new draft; put $TREES/draft/draft 1`);
  const { trees } = await land("a", "leak", "far", "none", "draft");
  expect(trees.map(({ reason }) => reason)).toEqual([
    null,
    expect.stringContaining("hold seeded files (.env)"),
    "it lands on other, not main",
    "it has no commits to land",
    expect.stringContaining("uncommitted changes in 1 file (draft)"),
  ]);
  expect((await land("far")).destination).toBe("other");
  expect((await land("draft", "--commit")).exitCode).toBe(0);
  expect(await world.sh("git ls-files; git ls-tree --name-only other far")).toBe(
    ".gitignore\na\na.txt\nb.txt\ndraft\nfar",
  );
});

test("edits in the destination's checkout stay, and one in the way changes nothing", async ({ world }) => {
  const { sh, land, tip } = project(world);
  await sh(`commit $REPO .gitignore built; tree t; change $TREES/t a.txt 5 one; put $TREES/t/built/x theirs
            git -C $TREES/t add -f built; git -C $TREES/t commit -qm built`);
  const before = await tip();
  for (const [mine, clear] of [
    ["a.txt", "git checkout -q a.txt"],
    ["t", "rm t"],
    ["built/x", "rm built/x"],
  ]) {
    await sh(`put ${mine} mine`);
    const { exitCode, trees } = await land("t");
    expect([exitCode, trees[0].reason, await tip()]).toEqual([
      5,
      expect.stringContaining(`in the way (${mine})`),
      before,
    ]);
    await sh(`grep -qx mine ${mine}; ${clear}`);
  }
  await sh("put b.txt staged; git add b.txt; put notes 1; put built/y mine");
  expect((await land("t")).exitCode).toBe(0);
  expect(await world.sh("git status --porcelain; cat built/*")).toBe("M  b.txt\n?? notes\ntheirs\nmine");
});

describe("at any moment", () => {
  test("a destination that moves during the check is checked again", async ({ world }) => {
    const { sh, land } = project(world);
    await sh("tree t left");
    world.write("during", `cd "$REPO"; touch right; git add right; git commit -qm right`);
    expect((await land("t")).outcomes).toBe("t:failed");
  });

  test("two landings at once never join what fails together", async ({ world }) => {
    const { sh, land } = project(world, "jobs = 2");
    await sh("tree a left; tree b right");
    const results = await Promise.all([land("a"), land("b")]);
    expect(results.map(({ exitCode }) => exitCode).sort((a, b) => a - b)).toEqual([0, 5]);
    await world.sh("bash $ROOT/check.sh");
  });

  test.for(["*rebase\\ --quiet*", "*reset\\ --quiet\\ --hard*", "*merge\\ --quiet*", "*pack-objects*"])(
    "a kill after %s leaves it where it was or on what passed, and the next landing finishes",
    async (pattern, { world }) => {
      const { sh, land } = project(world);
      await sh("tree a; tree b bad; commit $REPO later 1");
      const killed = await intercept(world, onceAt(pattern, signalRimz("KILL")))(["land", "--all", "--yes"]);
      expect(killed.signal).toBe("SIGKILL");
      await world.sh('rimz worktree list; bash $ROOT/check.sh; test -z "$(git status --porcelain)"');
      expect((await land("--all")).outcomes).toContain("b:failed");
      expect(await world.sh("git log --format=%s | grep -c 'write a'; ls $TREES/b/bad")).toMatch(/^1\n/);
    },
  );
});

test("agents: a busy one is left out, an idle one is told of its conflict or failure, and --close ends a landed one", async ({
  world,
}) => {
  const { sh, land } = project(world);
  reportingAgent(world, "idle");
  reportingAgent(world, "working", "codex");
  await sh(`for name in a b c; do rimz agents claude -w $name --detach; done; rimz agents codex -w busy --detach
            change $TREES/a a.txt 5 a; change $TREES/b a.txt 5 b; commit $TREES/c bad 1; commit $TREES/busy busy 1
            for name in a b c; do rimz pane wait "@claude#$name" --status idle; done`);
  const { outcomes, trees } = await land("--all", "--hand-back", "--close");
  expect(outcomes).toBe("a:landed b:conflict c:failed");
  expect(trees.map(({ reclaimed, handedBack }) => [reclaimed, handedBack])).toEqual([
    [true, null],
    [false, "@claude#b"],
    [false, "@claude#c"],
  ]);
  for (const text of [
    "conflicts with main, which has just taken in a",
    "a.txt",
    "`git rebase main`",
    "the check says no",
  ])
    await expect.poll(() => world.read("heard")).toContain(text);

  await sh(
    "squash busy; git -C $TREES/c rm -q bad; commit $TREES/c good 1; rimz land c --yes; rimz agents claude -w new --detach",
  );
  await world.rimz("pane", "wait", "@claude#c", "--status", "idle");
  const names = async (...flags) =>
    (await world.json("worktree", "sweep", "--close", ...flags)).removed.map(({ name }) => name);
  expect(await names("--dry-run")).toEqual(["c"]);
  expect(await names()).toEqual(["c"]);
});

test("--hand-back goes to the leader of a team, and names the remote's branch if the trouble is there", async ({
  world,
}) => {
  const roles = `[{ role = "writer", profile = "claude" }, { role = "critic", profile = "claude" }]`;
  const { sh, land } = project(world, `[agents.teams.duo]\nleader = "critic"\nroles = ${roles}`);
  reportingAgent(world, "idle");
  await sh(`publish; rimz agents duo -w t --detach; change $TREES/t a.txt 5 mine
            git clone -q $ROOT/origin.git $ROOT/mate; change $ROOT/mate a.txt 5 theirs; git -C $ROOT/mate push -q`);
  expect((await land("t", "--push", "--hand-back")).trees).toMatchObject([{ handedBack: "@critic#t" }]);
  await expect.poll(() => world.read("heard")).toContain("`git rebase origin/main`");
});

test("--commit names the files in its plan, and a tree that cannot be committed stops no other", async ({ world }) => {
  const { sh, land } = project(world);
  await sh("tree a; tree b; touch $TREES/a/draft $TREES/b/draft");
  expect((await world.rimz("land", "a", "--commit", "--dry-run")).stdout).toMatch(
    /\(draft\), which are committed first/,
  );
  await sh("touch .git/worktrees/a/index.lock");
  expect((await land("a", "b", "--commit")).outcomes).toBe("a:skipped b:landed");
});

test("the suggested check installs first where no lockfile is committed", async ({ world }) => {
  const hint = async () => (await world.failure("land", "--all")).hint;
  await world.sh(
    `commit . package.json '{"scripts": {"test": "jest"}, "devDependencies": {}}'; put package-lock.json {}`,
  );
  expect(await hint()).toContain("'npm install --no-package-lock && npm test'");
  await world.sh("git add .; git commit -qm lock");
  expect(await hint()).toContain("'npm test'");
});

test("the room's question about a tree with unlanded commits offers to land it", async ({ world }) => {
  project(world);
  const window = await world.window("rimz agents term -w t");
  await window.sees("@term#t");
  await world.sh("commit $TREES/t work 1");
  await window.type("exit");
  await window.sees("keep/remove/shell/land");
  await window.type("land");
  await window.sees("1 commit, reclaimed");
  expect([world.exists("app/work"), world.exists(world.tree("t"))]).toEqual([true, false]);
});

test("--push goes on top of the remote, again if that moves, and changes nothing here if it is refused", async ({
  world,
}) => {
  const { sh, land, tip, subjects } = project(world);
  await sh(
    `publish; tree t; git clone -q $ROOT/origin.git $ROOT/mate; commit $ROOT/mate one 1; git -C $ROOT/mate push -q`,
  );
  const before = await tip();
  world.write("origin.git/hooks/pre-receive", "#!/bin/sh\necho protected; exit 1", { mode: 0o755 });
  const refused = await land("t", "--push");
  expect([refused.exitCode, refused.trees[0].reason, await tip()]).toEqual([
    5,
    expect.stringContaining("protected"),
    before,
  ]);

  await sh("rm $ROOT/origin.git/hooks/pre-receive; commit $TREES/t more 1");
  world.write("during", `cd "$ROOT/mate"; touch two; git add two; git commit -qm two; git push -q`);
  expect(await land("t", "--push")).toMatchObject({ exitCode: 0, checkRuns: 2, pushedTo: "origin" });
  expect(await subjects("main")).toEqual(["start", "write one", "two", "write t", "write more"]);
  expect(await world.sh("git -C $ROOT/origin.git rev-parse main")).toBe(await tip());
  expect(await world.failure("land", "--undo", "--yes")).toMatchObject({
    exitCode: 5,
    hint: expect.stringContaining("git revert"),
  });
});

test("--undo brings back the branch and the trees, unless that would lose something", async ({ world }) => {
  const { sh, land, tip } = project(world);
  await sh("commit $REPO .gitignore notes; tree a; put $TREES/a/notes mine; tree b; put b.txt edited");
  const before = await tip();
  await land("--all", "--squash");
  await sh("put a edited");
  expect(await world.failure("land", "--undo", "--yes")).toMatchObject({ code: "DIRTY" });
  await sh("git checkout -q a");
  expect(await world.json("land", "--undo", "--yes")).toMatchObject({ to: before, restored: ["a", "b"] });
  expect(await world.sh("git status --porcelain; cat $TREES/a/notes")).toBe(" M b.txt\nmine");
  expect((await world.row("b")).state).toBe("unlanded");
  expect(await world.failure("land", "--undo", "--yes")).toMatchObject({ code: "NOT_FOUND" });

  await sh("rimz land a --yes; rimz worktree forget a --yes");
  expect((await world.failure("land", "--undo", "--yes")).message).toContain("its work would be lost");
  await sh("rimz land b --yes; commit $REPO later 1");
  expect((await world.failure("land", "--undo", "--yes")).message).toContain("main has moved on");
});

test("a seed that the parent has amended away does not land with a stacked tree that has merged since", async ({
  world,
}) => {
  const { sh, land } = project(world);
  await sh(`echo .env >> .git/info/exclude; put .env KEY=a-long-secret; git branch dev; rimz worktree new p --base dev
            cp .env $TREES/p; git -C $TREES/p add -f .env; commit $TREES/p p 1; tree k k --base p
            git -C $TREES/p rm -q .env; git -C $TREES/p commit -q --amend --no-edit
            commit $REPO later 1; git -C $TREES/k merge -q --no-edit main`);
  const { outcomes, trees } = await land("p", "k");
  expect([outcomes, trees[1].reason]).toEqual(["p:landed k:skipped", expect.stringContaining("seeded files (.env)")]);
});

test("the remote's commits that a tree is built on keep their ids, and no undo reverts them", async ({ world }) => {
  const { sh, land, tip, subjects } = project(world);
  const theirs = (file) => `commit $ROOT/mate ${file} 1; git -C $ROOT/mate push -q; git fetch -q`;
  await sh(
    `publish; tree old; git clone -q $ROOT/origin.git $ROOT/mate; ${theirs("one")}; tree new new --base origin/main`,
  );
  const [before, pulled] = [await tip(), await sh("git rev-parse origin/main")];
  expect((await land("old", "new", "--squash")).trees[1].next).toBe("rimz land new --push");
  expect(await subjects("origin/main..main")).toEqual(["write old", "write new"]);
  expect((await world.json("land", "--undo", "--yes")).to).toBe(before);

  await land("old", "new", "--push");
  expect((await world.failure("land", "--undo", "--yes")).hint).toContain(`${pulled.slice(0, 12)}..`);
  await sh(`git -C $ROOT/mate pull -q; ${theirs("two")}; tree t t --base origin/main; commit $REPO mine 1`);
  expect((await land("t")).trees).toMatchObject([{ outcome: "skipped", next: expect.stringContaining("git pull") }]);
});

test("a check that is killed whatever it checks blames no tree, though the destination once passed", async ({
  world,
}) => {
  const { sh, land } = project(world);
  await sh("tree a; rimz land a --yes; tree b; tree c; echo 'kill -9 $$' > $ROOT/check.sh");
  expect((await land("--all")).outcomes).toBe("b:skipped c:skipped");
});

test("--again gets past a failure of the destination whose cause has gone", async ({ world }) => {
  const { sh, land } = project(world);
  await sh("tree a; tree b bad; mv $ROOT/check.sh $ROOT/later.sh; echo 'exit 1' > $ROOT/check.sh");
  expect((await land("--all")).trees[0].next).toContain("rimz land a b --again");
  await sh("mv $ROOT/later.sh $ROOT/check.sh");
  expect((await land("a", "b", "--again")).outcomes).toBe("a:landed b:failed");
});

test("a tree that was updated after its landing can land again after an undo", async ({ world }) => {
  const { sh, land } = project(world);
  await sh("tree a; tree b; rimz land a b --yes --keep; rimz worktree update a; rimz land --undo --yes");
  expect((await land("a")).outcomes).toBe("a:landed");
});

test("a submodule that cannot be fetched fails only its tree", async ({ world }) => {
  const { sh, land } = project(world, "[agents.worktree]\nsubmodules = true");
  await sh(`tree a; tree b; cd $TREES/a; mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib
            commit . .gitmodules "$(printf '[submodule "lib"]\\npath = lib\\nurl = %s' $ROOT/nowhere)"`);
  expect((await land("a", "b")).outcomes).toBe("a:failed b:landed");
});

test("a landing counts no commit that the target has under another id", async ({ world }) => {
  const { sh } = project(world);
  await sh(`commit . early 1; tree t; git reset -q --hard HEAD^; commit . pulled 1; git cherry-pick t^`);
  expect(await sh("rimz land t --yes")).toMatch(/landed +t +1 commit,/);
});
