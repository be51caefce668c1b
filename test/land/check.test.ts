import { findProgram } from "../../src/base/files.ts";
import { processTable } from "../../src/base/process-table/index.ts";
import { testIn } from "../sandbox/confined.ts";
import { expect, test } from "../support/test.ts";
import { openPullRequest } from "../worktree/pull-request/forges.ts";
import { project, reportingAgent } from "./project.ts";

test("it runs once for the same files, on the newest target, and list and why say when that is stale", async ({
  world,
}) => {
  const { sh, answer, runs } = project(world);
  await sh("tree t left");
  expect((await answer("check", "t")).checks).toMatchObject([{ names: ["t"], state: "passed", cached: false }]);
  await sh("git -C $TREES/t commit -q --amend -m reworded");
  expect((await answer("check", "t")).checks[0].cached).toBe(true);
  expect((await answer("check", "t", "--again")).checks[0].cached).toBe(false);
  expect((await world.rimz("worktree", "list")).stdout).toMatch(/CHECK[^]* passed +-/);

  await sh("commit $REPO right 1");
  expect((await world.rimz("worktree", "why", "t")).stdout).toContain("passed, but that is stale");
  expect(await answer("check", "t")).toMatchObject({ exitCode: 1, checks: [{ state: "failed" }] });
  expect((await world.json("worktree", "why", "t")).keeps[0].fix).toContain("commit a fix");
  await sh("change $REPO a.txt 5 theirs; change $TREES/t a.txt 5 mine");
  expect((await answer("check", "t")).checks).toMatchObject([{ state: "conflict", paths: ["a.txt"], log: null }]);
  expect(runs()).toEqual(Array(3).fill(world.tree("rimz-check-1")));
  expect((await answer("worktree", "list")).worktrees.map(({ name }) => name)).toEqual(["t"]);
  expect(await world.failure("agents", "term", "-w", "rimz-check-1")).toMatchObject({ code: "NAME_TAKEN" });
});

test("its checkout is seeded, prepared once, has ports of its own, and keeps only what git ignores", async ({
  world,
}) => {
  const { sh, answer } = project(
    world,
    `[agents.worktree.hooks]\ncreated = 'echo $RIMZ_WORKTREE_NAME >> "$ROOT/prepared"'`,
  );
  await sh(
    `commit $REPO .gitignore "$(printf '.env\\nbuilt')"; put .env first; put .worktreeinclude .env; tree a; tree b`,
  );
  world.write(
    "during",
    `echo $RIMZ_PORT > $ROOT/port; touch built bad; echo x > a.txt; git init -q inner; git commit -qam mine
     git update-index --skip-worktree b.txt; echo x > b.txt`,
  );
  expect((await answer("check", "a")).exitCode).toBe(1);
  await sh("put .env second");
  world.write(
    "during",
    `{ git status --porcelain; ls; head -qn 1 a.txt .env; grep -cx x b.txt || true; } > $ROOT/seen`,
  );
  expect((await answer("check", "b")).exitCode).toBe(0);
  expect(world.read("seen")).toBe("a.txt\nb\nb.txt\nbuilt\n1\nsecond\n0\n");
  expect(world.read("prepared")).toBe("a\nb\nrimz-check-1\n");
  expect(Number(world.read("port"))).toBeGreaterThan((await world.row("b")).port);
});

test.skipIf(!findProgram("npm"))("dependencies are installed there even with sync off", async ({ world }) => {
  const { sh, answer } = project(world);
  await sh(`commit $REPO .gitignore node_modules; put dep/package.json '{"name":"dep","version":"1.0.0"}'
            put package.json '{"name":"a","dependencies":{"dep":"file:dep"}}'; npm install --offline --no-audit > /dev/null
            git add .; git commit -qm deps; tree t`);
  world.write("during", "test -e node_modules/dep || touch bad");
  expect((await answer("check", "t")).exitCode).toBe(0);

  world.program("npm", "#!/bin/sh\nexit 1");
  await sh(
    "commit $TREES/t bad 1; commit $TREES/t package-lock.json $(tr -d ' \\n' < package-lock.json); rimz check t || true",
  );
  expect((await answer("check", "t")).checks).toMatchObject([{ state: "failed", cached: false }]);
});

test("its checkout follows a repository that has moved", async ({ world }) => {
  const { sh, runs } = project(world);
  await sh(`tree t; rimz check t; mkdir $ROOT/new; cd $ROOT; mv $REPO $TREES new; cd new/app
            git worktree repair ../app-worktrees/t; rimz check t --again`);
  expect(runs()[1]).toMatch(/new.app-worktrees.rimz-check-1$/);
});

test("one that hangs is ended with its daemons, and a hook that a tree breaks fails only that tree", async ({
  world,
}) => {
  const { sh, answer } = project(world, `timeout = "1s"\n[agents.worktree.hooks]\ncreated = "test ! -e breaks"`);
  await sh("tree broken breaks; tree t");
  const broken = await answer("check", "broken");
  expect(world.read(broken.checks[0].log)).toContain("worktree.created hook failed");
  world.write("during", "(setsid sh -c 'echo $$ > $ROOT/daemon; exec sleep 600' &); exec sleep 600");
  expect((await answer("check", "t")).checks[0]).toMatchObject({ state: "failed", reason: "timed out after 1s" });
  expect(processTable.one(Number(world.read("daemon")))).toBeUndefined();
  await sh("rimz config set check.timeout 1m");
  expect((await answer("check", "t")).checks[0]).toMatchObject({ state: "passed" });
});

test("gc clears the results of trees that are gone, and a checkout that is no longer used", async ({ world }) => {
  const { sh, answer } = project(world);
  await sh("tree a; tree b");
  const [a, b] = (await answer("check", "a", "b")).checks.map(({ log }) => log);
  await sh("rimz worktree remove a --force; rimz gc");
  expect([a, b, world.tree("rimz-check-1")].map((path) => world.exists(path))).toEqual([false, true, true]);
  await sh("touch -t 200001010000 .git/worktrees/rimz-check-1/index; rimz gc");
  expect(await world.sh("git worktree list | wc -l; ls $TREES; ls .git/rimz/removed | wc -l")).toMatch(/^ *2\nb\n *1$/);
});

test("a stranger's code gets a checkout of its own with no seeds, and --all leaves it alone", async ({ world }) => {
  await openPullRequest(world, { fork: true });
  const { sh, answer, land, runs } = project(world);
  await sh(
    "echo .env >> .git/info/exclude; put .env secret; put .worktreeinclude .env; tree own; rimz worktree new pr --from-pr 42; rimz check own",
  );
  world.write("during", "test ! -e .env || touch bad");
  expect((await answer("check", "own", "pr", "--together")).exitCode).toBe(0);
  expect(new Set(runs()).size).toBe(2);
  expect((await land("--all")).outcomes).toBe("own:landed");
});

testIn("sandbox")("a batch with a confined tree's code in it is checked confined", async ({ world }) => {
  const { sh, land } = project(world);
  world.config(`[check]\ncommand = 'sh test.sh'\n[agents.commands]\nnothing = "true"`);
  await sh(`commit $REPO test.sh true; tree own; tree t
            rimz agents nothing -p -w t --isolation sandbox; commit $TREES/t test.sh "touch $ROOT/escaped; test -e own -a -n \\"\\$RIMZ_ISOLATION\\""
            rimz check t || true`);
  expect((await land("own", "t")).outcomes).toBe("own:landed t:landed");
  expect(world.exists("escaped")).toBe(false);
});

testIn("sandbox")("the host fetches no submodule that confined code names", async ({ world }) => {
  const { sh, answer } = project(world, `[agents.commands]\nnothing = "true"\n[agents.worktree]\nsubmodules = true`);
  await sh(`tree t; rimz agents nothing -p -w t --isolation sandbox; cd $TREES/t
            mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib
            commit . .gitmodules "$(printf '[submodule "lib"]\\npath = lib\\nurl = %s' $REPO)"`);
  await answer("check", "t");
  expect(world.read("app/.git/config")).not.toContain("[submodule");
});

test("check.auto checks after a turn and when the target moves, and the sidebar shows it", async ({ world }) => {
  const { sh, runs } = project(world, "auto = true");
  reportingAgent(world, "done");
  await sh("tree t left");
  const window = await world.window("rimz agents claude -w t");
  await expect.poll(() => window.screen()).toMatch(/check +passed/);
  await sh("commit $REPO right 1");
  await expect.poll(() => window.screen()).toMatch(/check +failed/);
  expect(runs()).toHaveLength(2);
});

test.for([
  ["src/app.py", "$REPO/src"],
  ["app.py", "import __editable___app_finder"],
])("it tests the tree's %s, though the main checkout's is installed as editable", async ([file, line], { world }) => {
  if (!findProgram("python3")) world.skip("needs python3");
  world.config(`[check]\ncommand = 'cd / && python3 -B -c "import app"'`);
  await world.sh(`commit . pyproject.toml ""; commit . ${file} "works = True"
    rimz worktree new good; commit $TREES/good other 1; rimz worktree new bad; commit $TREES/bad ${file} "1 / 0"
    python3 -m venv --without-pip $ROOT/venv; cd $ROOT/venv/lib/python*/site-packages; echo "${line}" > app.pth
    echo "MAPPING = {'app': '$REPO/app'}" > __editable___app_finder.py`);
  const { checks } = JSON.parse(await world.sh(". $ROOT/venv/bin/activate; rimz check good bad --json || true"));
  expect(checks.map(({ state }) => state)).toEqual(["passed", "failed"]);
});
