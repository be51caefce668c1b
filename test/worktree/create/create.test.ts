import { join } from "node:path";
import { filesIn } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const marker = (world, name) => JSON.parse(world.read(`app/.git/worktrees/${name}/rimz-worktree.json`));

test("a tree is a clean sibling checkout, marked, on a branch that tracks nothing", async ({ world }) => {
  const commit = await world.sh("publish; git rev-parse HEAD");
  expect(await world.json("worktree", "new", "fix/login")).toMatchObject({
    name: "fix-login",
    path: world.tree("fix-login"),
    branch: "fix/login",
    base: { ref: "main", commit },
  });
  expect(marker(world, "fix-login")).toMatchObject({
    version: 1,
    name: "fix-login",
    base_branch: "main",
    base_ref: commit,
    from_pr: null,
    repo_root: world.repo,
  });
  expect(await world.sh("cd $TREES/fix-login; git status --porcelain --branch --ignored")).toBe("## fix/login");
});

test("a tree is found by its name, its branch as it is now, or a unique part", async ({ world }) => {
  await world.sh("rimz worktree new fix/login; rimz worktree new fix-logout; git branch -m fix/login better");
  for (const ref of ["fix/login", "fix-login", "better", "gin"])
    expect((await world.json("worktree", "path", ref)).path).toBe(world.tree("fix-login"));
  expect(await world.failure("worktree", "path", "fix")).toMatchObject({ exitCode: 2, code: "AMBIGUOUS_REF" });
  expect(await world.failure("worktree", "remove", "gin")).toMatchObject({ exitCode: 3 });
});

test("a name is generated when none is given", async ({ world }) => {
  expect((await world.json("worktree", "new")).name).toMatch(/^[a-z]+-[a-z]+$/);
});

test("refusals come before anything is made", async ({ world }) => {
  await world.sh("git branch old; git branch group/one; git init -q $ROOT/unborn");
  for (const [words, code] of [
    ...["#t", "../t", "a b", "a//b", "", "a..b", "x.lock", ".x", "HEAD", "n".repeat(300)].map((name) => [
      [name],
      "INVALID_NAME",
    ]),
    [["t", "--branch", "a b"], "INVALID_NAME"],
    [["old"], "BRANCH_EXISTS"],
    [["group"], "BRANCH_EXISTS"],
    [["t", "--base", "nowhere"], "NOT_FOUND"],
    [["t", "--base", "fresh"], "NOT_FOUND"],
    [["--checkout", "main"], "BRANCH_IN_USE"],
    [["--checkout", "absent"], "NOT_FOUND"],
    [["t", "--root", join(world.root, "unborn")], "NOT_FOUND"],
    [["t", "--root", world.home], "NOT_A_REPO"],
  ]) {
    const [real, dry] = await Promise.all([
      world.failure("worktree", "new", ...words),
      world.failure("worktree", "new", "--dry-run", ...words),
    ]);
    expect(real.code, words.join(" ")).toBe(code);
    expect(dry).toEqual(real);
  }
  expect(world.exists(world.trees)).toBe(false);
});

test("a name is taken by a tree, by somebody's worktree and by somebody's folder", async ({ world }) => {
  await world.sh("rimz worktree new mine; git worktree add -q --detach $TREES/theirs; put $TREES/folder/file x");
  for (const name of ["mine", "theirs", "folder"])
    expect(await world.failure("worktree", "new", name)).toMatchObject({ exitCode: 5, code: "NAME_TAKEN" });
  expect(world.read(world.tree("folder/file"))).toBe("x\n");
});

test("head and dir mean the main checkout's, wherever the caller stands", async ({ world }) => {
  await world.sh(
    "rimz config set agents.worktree.dir '../all/{repo}'; rimz worktree new t; cd $ROOT/all/app/t; change . a.txt 1 in-t; mkdir deep; cd deep; rimz worktree new u",
  );
  expect(world.read("all/app/u/a.txt")).toMatch(/^1\n/);
});

test("fresh fetches the trunk, unless told not to, and says so when it cannot", async ({ world }) => {
  await world.sh(
    "publish; git clone -q $ROOT/origin.git $ROOT/other; change $ROOT/other a.txt 1 newer; git -C $ROOT/other push -q",
  );
  await world.sh("rimz worktree new stale --base fresh --no-fetch; rimz worktree new fresh --base fresh");
  expect(world.read(world.tree("stale/a.txt"))).toMatch(/^1\n/);
  expect(world.read(world.tree("fresh/a.txt"))).toMatch(/^newer\n/);
  expect((await world.rimz("worktree", "new", "local", "--base", "main")).stderr).toContain(
    "main is 1 commit behind origin/main",
  );
  await world.sh("mv $ROOT/origin.git $ROOT/gone");
  expect(await world.failure("worktree", "new", "t", "--base", "fresh")).toMatchObject({
    exitCode: 4,
    code: "FETCH_FAILED",
  });
});

test("a base may be a tag, but a branch of the same name wins", async ({ world }) => {
  await world.sh(
    "git tag v1; git tag dev; change . a.txt 1 later; git branch dev; rimz worktree new old --base v1; rimz worktree new new --base dev --branch topic",
  );
  expect(marker(world, "old").base_branch).toBe(null);
  expect(marker(world, "new")).toMatchObject({ branch: "topic", base_full_ref: "refs/heads/dev" });
  expect(world.read(world.tree("new/a.txt"))).toMatch(/^later/);
});

test("--checkout takes a branch that only origin has, and tracks it", async ({ world }) => {
  await world.sh(
    "publish; git clone -q $ROOT/origin.git $ROOT/other; change $ROOT/other a.txt 1 theirs; git -C $ROOT/other push -q origin HEAD:feat/x",
  );
  await world.json("worktree", "new", "--checkout", "feat/x");
  expect(await world.sh("git -C $TREES/feat-x rev-parse --abbrev-ref @{upstream}")).toBe("origin/feat/x");
  expect(await world.row("feat-x")).toMatchObject({ state: "unlanded", empty: false });
});

test("a dry run prints the plan and changes nothing", async ({ world }) => {
  await world.sh(
    "echo x > .env; commit . .worktreeinclude .env; rimz config set agents.worktree.hooks.created 'touch $ROOT/ran'",
  );
  const before = filesIn(world.root, []);
  const { steps } = await world.json("worktree", "new", "t", "--dry-run");
  expect(steps.join("\n")).toMatch(/worktree add --no-track -b t [^]*cp -p .*\.env[^]*sh -c 'touch/);
  expect(filesIn(world.root, [])).toEqual(before);
});

test("twenty creations at once all succeed, each with ports of its own", async ({ world }) => {
  await world.sh("mkdir cache; commit . .worktreelink cache; publish");
  const trees = await Promise.all(
    Array.from({ length: 20 }, (_, n) => world.json("worktree", "new", `t${n}`, "--base", n % 2 ? "fresh" : "head")),
  );
  expect(new Set(trees.map(({ port }) => Math.floor(port / 10))).size).toBe(20);
  expect((await world.json("worktree", "list")).worktrees.filter((row) => row.removable)).toHaveLength(20);
  expect(await world.sh("git fsck --no-progress; grep -c cache .git/info/exclude")).toBe("1");
});

test("one name asked for four times at once has one winner", async ({ world }) => {
  const runs = await Promise.all([1, 2, 3, 4].map(() => world.rimz("worktree", "new", "t")));
  expect(runs.map(({ exitCode }) => exitCode).sort((a, b) => a - b)).toEqual([0, 5, 5, 5]);
});

test("ports are shared out across repositories, and come back after a removal", async ({ world }) => {
  await world.sh("git clone -q . $ROOT/second");
  const { port } = await world.json("worktree", "new", "t");
  expect((await world.json("worktree", "new", "t", "--root", join(world.root, "second"))).port).toBe(port + 10);
  await world.json("worktree", "remove", "t");
  expect((await world.json("worktree", "new", "u")).port).toBe(port);
});

test.for([
  ["a bare repository", "git clone -q --bare . $ROOT/p.git", "p.git", "p-worktrees/t"],
  [
    "a .bare layout",
    "git clone -q --bare . $ROOT/p/.bare; echo 'gitdir: ./.bare' > $ROOT/p/.git; git -C $ROOT/p worktree add -q main main",
    "p/main",
    "p-worktrees/t",
  ],
  [
    "a submodule",
    "git init -q $ROOT/super; git -C $ROOT/super submodule -q add $REPO lib",
    "super/lib",
    "super/lib-worktrees/t",
  ],
  ["a linked path", "ln -s app $ROOT/link", "link", "app-worktrees/t"],
  [
    "an awkward path",
    `git clone -q . "$ROOT/it's \\"é\\" \\$&"$'\\n'x`,
    `it's "é" $&\nx`,
    `it's "é" $&\nx-worktrees/t`,
  ],
])("in %s a tree is made, removed and restored", async ([, setup, start, expected], { world }) => {
  await world.sh(setup);
  const cwd = join(world.root, start);
  const path = join(world.root, expected);
  expect(await world.sh("rimz worktree new t > /dev/null; rimz worktree path t", { cwd })).toBe(path);
  await world.sh("echo kept > .env", { cwd: path });
  expect(await world.sh("rimz worktree path t", { cwd: path })).toBe(path);
  await world.sh("rimz worktree sweep", { cwd });
  expect(world.exists(path)).toBe(false);
  await world.sh("rimz worktree restore t", { cwd });
  expect(world.read(join(path, ".env"))).toBe("kept\n");
});

test("trees may live in the main checkout, but not in its git directory", async ({ world }) => {
  expect(
    await world.sh(
      "rimz config set agents.worktree.dir .trees > /dev/null; rimz worktree new t > /dev/null; git status --porcelain",
    ),
  ).toBe("");
  await world.json("config", "set", "agents.worktree.dir", ".git/trees");
  expect((await world.failure("worktree", "new", "u")).code).toBe("INVALID_CONFIG");
});

test("git's post-checkout hook runs, and submodules are checked out when asked for", async ({ world }) => {
  world.write("app/.git/hooks/post-checkout", '#!/bin/sh\necho "$3 $PWD" > "$ROOT/hooked"\n', { mode: 0o755 });
  await world.sh(
    "git init -q $ROOT/lib; commit $ROOT/lib f 1; git submodule -q add $ROOT/lib; git commit -qm lib; rimz config set agents.worktree.submodules true; rimz worktree new t",
  );
  expect(world.read("hooked")).toBe(`1 ${world.tree("t")}\n`);
  expect(world.read(world.tree("t/lib/f"))).toBe("1\n");
});

test("the push guard stops a generated name, and leaves the user's hooks working", async ({ world }) => {
  for (const hook of ["pre-push", "pre-commit"])
    world.write(`hooks/${hook}`, `#!/bin/sh\n{ echo ${hook}; cut -d ' ' -f 3; } >> "$ROOT/log"\n`, { mode: 0o755 });
  await world.sh(
    "publish; git config --global core.hooksPath $ROOT/hooks; rimz config set agents.worktree.push-guard true",
  );
  const { name, path: cwd } = await world.json("worktree", "new");
  await world.sh("change . a.txt 1 work", { cwd });
  expect(await world.run("git", ["push", "origin", "HEAD"], { cwd })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("git branch -m"),
  });
  await world.sh("git push -q origin HEAD:named; git branch -m fix/it; git push -q origin HEAD", { cwd });
  expect(world.read("log")).toBe("pre-commit\npre-push\nrefs/heads/named\npre-push\nrefs/heads/fix/it\n");
  await world.json("worktree", "remove", name, "--force");
  expect(world.read("app/.git/config")).not.toContain("includeIf");
});

test("cd opens a shell that holds the tree, and needs a terminal", async ({ world }) => {
  await world.json("worktree", "new", "t");
  expect((await world.failure("worktree", "cd", "t")).hint).toContain("rimz worktree path t");
  const window = await world.window("rimz worktree cd t; echo left-$?");
  await window.sees("exit to return to");
  await window.type('cd /; echo "in-$RIMZ_WORKTREE_NAME"');
  await window.sees("in-t");
  expect((await world.row("t")).keepReasons).toEqual(["in-use"]);
  await window.type("exit 4");
  await window.sees("left-4");
});
