// Repositories and settings that are unusual, but legal.
import { snapshot } from "../support/snapshot.ts";
import { expect, test } from "../support/test.ts";

const clone = (options) =>
  `commit . d/f 1; git config uploadpack.allowFilter true; mv $REPO $ROOT/source; cd /; git clone -q ${options} file://$ROOT/source $REPO`;

test.for([
  ["SHA-256", "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm start"],
  ["a shallow clone", clone("--depth 1")],
  ["a sparse, partial clone", clone("--filter=blob:none --sparse")],
  ["a remote that is not called origin", clone("--origin upstream")],
  ["no reflog", "git config core.logAllRefUpdates false"],
  ["autocrlf", "git config core.autocrlf true"],
  [
    "core.worktree and settings for each tree",
    "git config extensions.worktreeConfig true; git config --worktree core.worktree $REPO",
  ],
])("a tree is made, kept, removed and restored with %s", async ([, script], { world }) => {
  await world.sh(script);
  await world.sh(
    "rimz worktree new t; cd $TREES/t; printf 'x\\r\\n' > new; git add new; git commit -qm new; echo x >> a.txt",
  );
  expect((await world.row("t")).keepReasons).toEqual(["dirty", "unlanded"]);
  const before = await snapshot(world, world.tree("t"));
  await world.sh(
    "rimz worktree remove t --force; git gc -q --prune=now; rimz worktree restore t; git fsck --no-progress",
  );
  expect(await snapshot(world, world.tree("t"))).toEqual(before);
});

test("a tree finds its main checkout when the git directory is kept apart", async ({ world }) => {
  await world.sh("git init -q --separate-git-dir $ROOT/store; put .env x; commit . .worktreeinclude .env");
  await world.sh("rimz worktree new t; cd $TREES/t; rimz worktree new u");
  expect(world.read(world.tree("u/.env"))).toBe("x\n");
});

test("a tree that has moved along with its repository is kept until it is reconnected", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/new x; mkdir $ROOT/moved; mv $REPO $TREES $ROOT/moved");
  const cwd = `${world.root}/moved/app`;
  const kept = async () => JSON.parse(await world.sh("rimz worktree sweep --json", { cwd })).kept;
  const repair = `git worktree repair ${world.root}/moved/app-worktrees/t`;
  expect((await kept())[0].keeps[0].fix).toContain(repair);
  await world.sh(repair, { cwd });
  expect(await kept()).toMatchObject([{ condition: "intact", keepReasons: ["dirty"] }]);
});

test("a caller whose folder has just been removed is told so", async ({ world }) => {
  const error = await world.sh(
    "rimz worktree new t; cd $TREES/t; rimz worktree remove t --force; ! rimz worktree restore t 2>&1",
  );
  expect(error).toContain("the folder that you stand in has been deleted");
});

test("a sweep in a copy of the repository runs no hook on the original's tree", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\nremoved = 'touch $ROOT/fired'`);
  await world.sh("rimz worktree new t; cp -R $REPO $ROOT/copy; cd $ROOT/copy; rimz worktree sweep");
  expect(world.exists("fired")).toBe(false);
  expect((await world.row("t")).condition).toBe("intact");
});

test("a checkout of a bare repository works when git must be told of bare repositories", async ({ world }) => {
  await world.sh(`git clone -q --bare . $ROOT/p.git; git -C $ROOT/p.git worktree add -q $ROOT/main main
    git config --global safe.bareRepository explicit; cd $ROOT/main
    rimz worktree new t; commit $ROOT/p-worktrees/t new x; git merge -q --squash t; git commit -qm squash
    rimz worktree sweep; test ! -e $ROOT/p-worktrees/t; rimz worktree restore t`);
  expect(world.read("p-worktrees/t/new")).toBe("x\n");
});

test("a submodule's trees leave its superproject clean", async ({ world }) => {
  await world.sh(`git init -q $ROOT/lib; commit $ROOT/lib f 1; git submodule -q add $ROOT/lib deps/lib; git commit -qm lib
    cd deps/lib; rimz worktree new t; test -d ../lib-worktrees/t`);
  expect(await world.sh("git status --porcelain")).toBe("");
});
