import { expect, test } from "../../support/test.ts";

const SUBMODULE = `git init -q $ROOT/lib; commit $ROOT/lib f 1; git -C $REPO submodule -q add $ROOT/lib; git -C $REPO commit -qm lib
  git merge -q main; git submodule -q update --init;`;

/** Makes the tree `t` and runs the script in it. */
const prepare = (world, script) => world.sh(`rimz worktree new t; cd $TREES/t; ${script}`);

test.for([
  ["an edit", "dirty", "echo x >> a.txt"],
  ["a staged change whose file was put back", "dirty", "echo x >> a.txt; git add a.txt; seq 30 > a.txt"],
  ["an untracked file that status settings hide", "dirty", "git config status.showUntrackedFiles no; echo x > new"],
  ["an edit behind assume-unchanged", "dirty", "git update-index --assume-unchanged a.txt; echo x >> a.txt"],
  ["an edit behind skip-worktree", "dirty", "git update-index --skip-worktree a.txt; echo x >> a.txt"],
  [
    "an edit that a file system monitor denies",
    "dirty",
    `git config core.fsmonitor 'printf "t\\\\0" #'; git status; git status; echo x >> a.txt`,
  ],
  [
    "files in a submodule that was never checked out",
    "dirty",
    `${SUBMODULE} git submodule -q deinit lib; echo x > lib/notes`,
  ],
  [
    "a paused rebase",
    "operation",
    "git commit -q --allow-empty -m x; git -C $REPO merge -q t; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~",
  ],
  ["a bisect", "operation", "git bisect start"],
  ["a lock", "locked", "git worktree lock --reason mine ."],
  ["a lease", "leased", "rimz worktree lease t"],
  ["a lease that cannot be read", "leased", "echo { > $REPO/.git/worktrees/t/rimz-lease.json"],
  ["a commit", "unlanded", "change . a.txt 1 x"],
  ["a branch with no commit yet", "unknown", "git switch -q --orphan blank"],
  ["a damaged index", "unknown", "echo x > $REPO/.git/worktrees/t/index"],
  ["a deleted .git file", "unknown", "rm .git"],
  [
    "an edit in a submodule that config ignores",
    "nested-repo",
    `${SUBMODULE} git config submodule.lib.ignore all; echo x >> lib/f`,
  ],
  ["a stash in a submodule", "nested-repo", `${SUBMODULE} echo x >> lib/f; git -C lib stash -q`],
  [
    "a commit in a submodule that was deinitialised",
    "nested-repo",
    `${SUBMODULE} git -C lib switch -qc mine; commit lib g 2; git submodule -q update; git submodule -q deinit lib`,
  ],
  ["a repository in an ignored folder", "nested-repo", "git init -q local/a/b; commit local/a/b f 1"],
  ["a repository in node_modules", "nested-repo", "git init -q node_modules/@me/pkg; commit node_modules/@me/pkg f 1"],
  [
    "a repository in a tracked folder",
    "nested-repo",
    "commit $REPO src/f 1; git merge -q main; git init -q src; commit src f 1",
  ],
  ["somebody's worktree inside it", "nested-repo", "git worktree add -q --detach local/inner"],
  ["a damaged marker", "incomplete", "echo { > $REPO/.git/worktrees/t/rimz-worktree.json"],
])("%s keeps the tree as %s", async ([, reason, script], { world }) => {
  await prepare(world, script);
  expect((await world.json("worktree", "sweep")).kept).toMatchObject([
    { name: "t", removable: false, keepReasons: [reason] },
  ]);
  expect(await world.failure("worktree", "remove", "t")).toMatchObject({ exitCode: 5, code: "TREE_KEPT" });
  expect(world.exists(world.tree("t"))).toBe(true);
});

test.for([
  ["build output", "put node_modules/x/index.js x"],
  ["an unchanged file behind assume-unchanged", "git update-index --assume-unchanged a.txt; touch a.txt"],
  ["a sparse checkout", "commit $REPO a/f 1; commit $REPO b/f 1; git merge -q main; git sparse-checkout set a"],
  ["a clean submodule", SUBMODULE],
  ["a clean clone in an ignored folder", "git clone -q $REPO local/clone"],
  ["an expired lease", "rimz worktree lease t --ttl 1ms"],
  ["a folder that was deleted by hand", "cd /; rm -r $TREES/t"],
  ["a move through git", "cd $REPO; git worktree move $TREES/t $TREES/elsewhere"],
])("%s does not keep the tree", async ([, script], { world }) => {
  await prepare(world, script);
  expect((await world.json("worktree", "sweep")).removed).toMatchObject([{ name: "t" }]);
  expect(await world.sh("ls -A $TREES; git branch --format='%(refname)'; git worktree list | wc -l")).toMatch(
    /^refs\/heads\/main\n *1$/,
  );
});

test("every reason is listed, and a sweep groups trees under their first", async ({ world }) => {
  await prepare(world, "change . a.txt 1 x; echo x > new; git worktree lock .; rimz worktree new done");
  expect((await world.row("t")).keepReasons).toEqual(["locked", "dirty", "unlanded"]);
  expect((await world.rimz("worktree", "list")).stdout).toMatch(
    /^2 trees in .* · 1 removable \(rimz worktree sweep\)\n\nTREE +BRANCH +STATE +AGENTS\ndone +done +empty +-\n/,
  );
  expect((await world.rimz("worktree", "sweep")).stdout).toMatch(
    /^sweep — removed 1 · \d+ B · 1 kept\n\nkept, locked \(1\)\n {2}t {2}also uncommitted changes, work not landed\n\nremoved \(1\) from /,
  );
});

test("a repository deep in build output is found by the removal itself", async ({ world }) => {
  await prepare(world, "git init -q node_modules/a/b/c/d; commit node_modules/a/b/c/d f 1");
  expect((await world.json("worktree", "sweep")).kept).toMatchObject([{ keepReasons: ["nested-repo"] }]);
  expect(world.read(world.tree("t/node_modules/a/b/c/d/f"))).toBe("1\n");
});

test("a process standing in the tree holds it until it ends", async ({ world }) => {
  await prepare(world, "mkdir local");
  const sleeper = world.run("sleep", ["1000"], { cwd: world.tree("t/local") });
  expect((await world.row("t")).holders).toEqual([{ pid: sleeper.pid, label: "sleep" }]);
  expect((await world.failure("worktree", "remove", "t")).message).toContain(`in use by sleep (pid ${sleeper.pid})`);
  sleeper.kill("SIGKILL");
  await sleeper;
  expect((await world.rimz("worktree", "remove", "t")).exitCode).toBe(0);
});

test("git never answers for the main checkout in a tree's place", async ({ world }) => {
  await world.sh(
    "rimz config set agents.worktree.dir .trees; rimz worktree new t; rm .trees/t/.git; echo main-edit >> a.txt",
  );
  expect(await world.row("t")).toMatchObject({ condition: "unlinked", dirty: false });
  await world.sh(
    "echo x > .trees/t/new; GIT_DIR=$REPO/.git GIT_WORK_TREE=$REPO rimz worktree remove t --force; rimz worktree restore t",
  );
  expect([world.read("app/.trees/t/new"), await world.sh("git status --porcelain")]).toEqual(["x\n", " M a.txt"]);
});

test("a tree that was moved by hand is kept, and told how to reconnect", async ({ world }) => {
  await prepare(world, "mv $TREES/t $ROOT/moved");
  expect((await world.failure("worktree", "remove", "t")).hint).toContain(`git worktree repair ${world.root}/moved`);
  await world.sh("git worktree repair $ROOT/moved");
  expect(await world.row("t")).toMatchObject({ path: `${world.root}/moved`, condition: "intact" });
});

test("a stranger's repository at a deleted tree's path is left alone", async ({ world }) => {
  await prepare(world, "cd /; rm -r $TREES/t; git init -q $TREES/t; put $TREES/t/theirs x");
  await world.json("worktree", "remove", "t", "--force");
  expect(world.read(world.tree("t/theirs"))).toBe("x\n");
});

test("force reaches neither an unmarked tree nor one marked by a newer rimz", async ({ world }) => {
  await prepare(
    world,
    `git worktree add -q --detach $TREES/theirs; echo '{"version":99}' > $REPO/.git/worktrees/t/rimz-worktree.json`,
  );
  expect((await world.failure("worktree", "remove", "theirs", "--force")).message).toContain("not made by rimz");
  expect((await world.failure("worktree", "remove", "t", "--force")).message).toContain("from a newer rimz");
  expect(await world.sh("ls $TREES")).toBe("t\ntheirs");
});

test("names given together are all resolved and judged before any is removed", async ({ world }) => {
  await prepare(world, "echo x > new; rimz worktree new clean");
  expect((await world.failure("worktree", "remove", "clean", "typo")).exitCode).toBe(3);
  expect((await world.failure("worktree", "remove", "clean", "t")).exitCode).toBe(5);
  expect(world.exists(world.tree("clean"))).toBe(true);
});

test.for([
  ["a renamed branch goes", "git branch -m better", [], "main"],
  [
    "a branch that the tree left stays, even when forced",
    "change . a.txt 1 x; git switch -q --detach main",
    ["--force"],
    "main t",
  ],
  ["a branch that the tree only visited stays", "git switch -qc other; git branch -qD t", [], "main other"],
  [
    "a branch that is now checked out elsewhere stays",
    "git switch -q --detach; git -C $REPO switch -q t",
    [],
    "main t",
  ],
])("%s", async ([, script, flags, branches], { world }) => {
  await prepare(world, script);
  await world.json("worktree", "remove", "t", ...flags);
  expect(await world.sh("git branch --format='%(refname:short)' | xargs")).toBe(branches);
});

test("with no name, remove offers a picker that says what would be lost", async ({ world }) => {
  await prepare(world, "echo x > new; rimz worktree new clean");
  expect((await world.failure("worktree", "remove")).code).toBe("NEEDS_CONFIRMATION");
  const window = await world.window("rimz worktree remove; echo exit-$?");
  await window.sees(/clean +✓ safe: empty/);
  await window.sees(/t +⚠ uncommitted changes/);
  await window.press("Space", "Down", "Space", "Enter");
  await window.sees("exit-5");
  expect(await world.sh("ls $TREES")).toBe("t");
});
