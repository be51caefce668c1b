import { snapshot } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const COLLECT_GARBAGE = "git reflog expire --expire=now --all; git gc -q --prune=now";
const SUBMODULE = `git init -q $ROOT/lib; commit $ROOT/lib f 1; git submodule -q add $ROOT/lib; git commit -qm lib; commit lib g 2; echo edit >> lib/f;`;
const CONFLICT = "change . a.txt 1 mine; change $REPO a.txt 1 theirs;";

const prepare = (world, script) => world.sh(`rimz worktree new t; cd $TREES/t; ${script}`);

test.for([
  [
    "commits, index and edits",
    "change . a.txt 1 x; echo staged >> b.txt; git add b.txt; echo more >> b.txt; git rm -q --cached .gitignore; put deep/new x; git add -N deep",
  ],
  ["a detached commit", "git switch -q --detach; change . a.txt 1 x"],
  ["a merge in conflict", `${CONFLICT} git merge main || true`],
  ["a file and a folder that changed places", "commit . d/f 1; rm -r d a.txt; ln -s /nowhere d; put a.txt/f x"],
  [
    "hidden edits",
    "git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt .gitignore; echo x | tee -a a.txt b.txt",
  ],
  ["a sparse checkout", "commit . a/f 1; commit . b/f 1; git sparse-checkout set a; echo x >> a/f"],
  ["a split index", "git update-index --split-index; echo x >> a.txt; git add a.txt"],
  [
    "awkward names",
    `put ./-C x; put ./@list x; put $'line\\nbreak' x; put 'local/é \\ "q"' x; [ "$(uname)" = Darwin ] || put $'local/\\xff\\xfe/\\xe9' x`,
  ],
  [
    "what a clean filter hides from git",
    "git config filter.strip.clean 'grep -v output'; commit . .gitattributes '*.nb filter=strip'; commit . x.nb $'code\\noutput'",
  ],
  ["a submodule's commit and edit", SUBMODULE],
  ["an inner repository", "git init -q local/x; commit local/x f 1; git init -q other; commit other f 2"],
])("force, git gc and restore give back %s", async ([, script], { world }) => {
  await prepare(world, script);
  const before = await snapshot(world, world.tree("t"));
  await world.sh(
    `rimz worktree remove t --force; test ! -e $TREES/t; ${COLLECT_GARBAGE}; rimz worktree restore t; git fsck --no-progress`,
  );
  expect(await snapshot(world, world.tree("t"))).toEqual(before);
});

test("a paused rebase can be carried on, autostash and all", async ({ world }) => {
  await prepare(
    world,
    `${CONFLICT} change . b.txt 1 second; echo stashed >> .gitignore; git rebase --autostash main || true`,
  );
  await world.sh(
    `rimz worktree remove t --force; ${COLLECT_GARBAGE}; rimz worktree restore t; cd $TREES/t; echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue`,
  );
  expect(await world.sh("cd $TREES/t; git branch --show-current; head -qn 1 a.txt b.txt; tail -n 1 .gitignore")).toBe(
    "t\nboth\nsecond\nstashed",
  );
});

test("a sweep saves and names precious ignored files, and only those", async ({ world }) => {
  await world.sh(
    "echo same > .env; echo old > .env.local; mkdir cache; commit . .worktreeinclude '.env*'; commit . .worktreelink cache; commit . src/target/code x",
  );
  await prepare(
    world,
    "echo new > .env.local; put local/notes x; put src/target/.env x; put local/node_modules/x x; put node_modules/x x; put .venv/.gitignore '*'; put .venv/lib/x x",
  );
  const before = await snapshot(world, world.tree("t"));
  expect((await world.rimz("worktree", "sweep")).stdout).toContain("saved: .env.local, local/notes, src/target/.env\n");
  await world.json("worktree", "restore", "t");
  const precious = Object.entries(before.files).filter(([path]) => !path.startsWith(".venv"));
  expect((await snapshot(world, world.tree("t"))).files).toEqual(Object.fromEntries(precious));
});

test("what is saved is for its owner alone, and no push sends it", async ({ world }) => {
  await prepare(world, "commit . committed SECRET-1; echo SECRET-2 > .env; echo SECRET-3 > staged; git add staged");
  await world.sh(
    "umask 0; rimz worktree remove t --force; git init -q --bare $ROOT/mirror; git push -q --mirror $ROOT/mirror",
  );
  expect(await world.sh("git -C $ROOT/mirror cat-file --batch-all-objects --batch | tr -cd '[:print:]'")).not.toContain(
    "SECRET",
  );
  expect(
    await world.sh("find .git/rimz/removed -perm -004 -o -perm -040; grep -rl SECRET-2 .git | xargs -n 1 basename"),
  ).toBe("files.tar");
});

test("force prints how to get the branch back", async ({ world }) => {
  const tip = await world.sh("rimz worktree new t > /dev/null; change $TREES/t a.txt 1 x; git rev-parse t");
  expect((await world.rimz("worktree", "remove", "t", "--force")).stdout).toContain(`git branch t ${tip}`);
});

test("restore refuses to overwrite, and --as gives the work a place of its own", async ({ world }) => {
  await prepare(world, `${SUBMODULE} echo first > notes`);
  await world.sh("rimz worktree remove t --force; rimz worktree new t; echo second > $TREES/t/notes");
  expect(await world.failure("worktree", "restore", "t")).toMatchObject({ exitCode: 5, code: "NAME_TAKEN" });
  expect(await world.json("worktree", "restore", "t", "--as", "old")).toMatchObject({ name: "old", branch: "old" });
  expect(await world.sh("cd $TREES; cat t/notes old/notes; git -C old/lib status --porcelain")).toBe(
    "second\nfirst\n M f",
  );
});

test("restore refuses when its branch has been made again elsewhere", async ({ world }) => {
  await prepare(world, "change . a.txt 1 x");
  await world.sh("rimz worktree remove t --force; git branch t");
  expect((await world.failure("worktree", "restore", "t")).code).toBe("BRANCH_EXISTS");
  expect((await world.json("worktree", "restore")).restorable).toMatchObject([{ name: "t", kind: "removed" }]);
});

test("a branch comes back with its upstream", async ({ world }) => {
  await world.sh("publish");
  await prepare(world, "change . a.txt 1 x; git push -qu origin t");
  expect(
    await world.sh(
      "{ rimz worktree remove t --force; rimz worktree restore t; } > /dev/null; git rev-parse --abbrev-ref t@{upstream}",
    ),
  ).toBe("origin/t");
});

test("park keeps the branch, and restore follows it if it has moved on", async ({ world }) => {
  await prepare(world, "change . a.txt 1 x; echo x > new");
  expect((await world.failure("worktree", "park", "t")).code).toBe("TREE_KEPT");
  await world.sh(
    "mv $TREES/t/new $TREES/t/.env; rimz worktree park t; git switch -q t; change . b.txt 1 later; git switch -q main; rimz worktree restore t",
  );
  expect(await world.sh("cd $TREES/t; git status --porcelain; head -qn 1 a.txt b.txt .env")).toBe("x\nlater\nx");
});

test("restore runs created again, and the saved files win over what it writes", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\ncreated = "echo generated > .env; echo ran >> $ROOT/log"`);
  await prepare(world, "echo edited > .env");
  await world.sh("rimz worktree remove t; rimz worktree restore t");
  expect([world.read("log"), world.read(world.tree("t/.env"))]).toEqual(["ran\nran\n", "edited\n"]);
});

test("records expire after restore-days, but not while the config is broken", async ({ world }) => {
  await world.sh("for name in old recent; do rimz worktree new $name; rimz worktree remove $name; done");
  const path = await world.sh("ls $REPO/.git/rimz/removed/*-old/record.json");
  world.write(
    path,
    JSON.stringify({ ...JSON.parse(world.read(path)), removed_at: new Date(Date.now() - 31 * 86_400_000) }),
  );
  world.config("[broken");
  expect((await world.json("worktree", "sweep")).expired).toEqual([]);
  world.config("");
  await world.json("worktree", "sweep");
  expect((await world.json("worktree", "restore")).restorable).toMatchObject([{ name: "recent" }]);
  expect(await world.sh("git for-each-ref refs/rimz")).not.toContain("old");
});

test.for([
  ["a branch with no commit yet", "git switch -q --orphan pages; put new x; git add new"],
  ["a damaged index", "put new x; echo junk > $REPO/.git/worktrees/t/index"],
])("force and restore keep the files of a tree with %s", async ([, script], { world }) => {
  await prepare(world, script);
  await world.sh(`rimz worktree remove t --force; ${COLLECT_GARBAGE}; rimz worktree restore t`);
  expect(world.read(world.tree("t/new"))).toBe("x\n");
});

test("a private folder comes back private", async ({ world }) => {
  await prepare(world, "put local/keys/id x; chmod 700 local/keys");
  await world.sh("rimz worktree remove t; rimz worktree restore t");
  expect(await world.sh("ls -ld $TREES/t/local/keys")).toMatch(/^drwx------/);
});

test("force says how to undo it, even when no file had to be saved", async ({ world }) => {
  await prepare(world, "put new x; git add new");
  const { stdout } = await world.rimz("worktree", "remove", "t", "--force");
  expect(stdout).toContain(`git branch t ${await world.sh("git rev-parse main")}`);
  expect(stdout).toContain("undo: rimz worktree restore t");
});

test("a commit that its base has dropped is saved where no push finds it", async ({ world }) => {
  const dropped = await world.sh(
    "commit . secret x; git rev-parse HEAD; rimz worktree new t >&2; git reset -q --hard HEAD~",
  );
  await world.sh("rimz worktree remove t --force");
  expect(await world.sh(`git for-each-ref --contains ${dropped}`)).toBe("");
  await world.sh(`${COLLECT_GARBAGE}; rimz worktree restore t`);
  expect(world.read(world.tree("t/secret"))).toBe("x\n");
});

test("a named pipe is saved, and a dead socket is not", async ({ world }) => {
  const listen = `require("net").createServer().listen("local/socket", () => process.kill(process.pid, "SIGKILL"))`;
  await prepare(world, `mkdir local; mkfifo local/pipe; node -e '${listen}' || test -S local/socket`);
  expect((await world.json("worktree", "remove", "t")).removed[0].saved).toEqual(["local/pipe"]);
  await world.sh("rimz worktree restore t; test -p $TREES/t/local/pipe");
});
