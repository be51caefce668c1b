import { join } from "node:path";
import { findProgram } from "../../src/base/files.ts";
import { expect, test } from "../support/test.ts";

test("--root names the repository and its room, also from a pane of another", async ({ world }) => {
  await world.sh(`git clone -q . $ROOT/api; rimz agents claude -w t --detach
    cd $HOME; rimz --root ../api agents codex -w t --detach; echo 'for the api' > note`);
  const [pane] = (await world.json("pane", "list")).panes;
  const env = { RIMZ_PANE: pane.id, RIMZ_ROOM: world.repo, RIMZ_CHANNEL: "t" };
  await world.sh("cd $HOME; rimz message @all#t --steer --file note --root=../api", { env });
  const screen = () => world.sh("rimz pane capture @codex --root ../api", { env });
  await expect.poll(screen).toContain("codex got: for the api");
  expect((await world.json("message", "list")).messages).toEqual([]);

  const answers = await world.sh(`cd $HOME; rimz worktree path t --root ../api; rimz worktree path --root $TREES/t
    rimz __complete fish -- --root ../app worktree why '' | tail -n 1; rimz agents --root ../api | grep -c codex`);
  expect(answers.split("\n")).toEqual([join(world.root, "api-worktrees/t"), world.tree("t"), "t", "1"]);
  expect(await world.sh("cd $HOME; rimz agents")).toMatch(/^~ is in no repository.*--root/);
  expect(await world.failure("pane", "list", "--root", "nowhere")).toMatchObject({ code: "NOT_A_REPO" });
  expect(await world.failure("gc", "--root", "--dry-run")).toMatchObject({ code: "USAGE" });
});

test("standing in a tree names it, and diff takes paths from where you stand", async ({ world }) => {
  await world.sh("commit . src/old 1; rimz worktree new t; commit $TREES/t src/one 1; put $TREES/t/two 2");
  const filesOf = async (folder, words) =>
    JSON.parse(await world.sh(`cd ${folder}; rimz --json worktree diff ${words}`)).files.map(({ path }) => path);
  expect(await filesOf("$TREES/t/src", "")).toEqual(["src/one", "two"]);
  expect(await filesOf("$TREES/t/src", "../two")).toEqual(["two"]);
  expect(await filesOf("$TREES/t", "-- 'src/*'")).toEqual(["src/one"]);
  expect(await filesOf("src", "t .")).toEqual(["src/one"]);
  expect(await filesOf("$HOME", "t two --root $REPO")).toEqual(["two"]);
  expect((await world.failure("worktree", "diff", "t", "../elsewhere")).message).toContain("outside the tree");
  expect(await world.sh("cd $TREES/t; rimz worktree lease > /dev/null; rimz worktree release")).toBe("released t");
  expect(await world.failure("worktree", "why")).toMatchObject({ code: "USAGE" });
});

test("a diff goes through git's pager, on a terminal alone", async ({ world }) => {
  await world.sh(`rimz worktree new t; put $TREES/t/new word; git config core.pager 'sed "s/^/$LESS:/"'`);
  expect(await world.sh("rimz worktree diff t")).toMatch(/^\+word/m);
  const window = await world.window("rimz worktree diff t");
  await window.sees("FRX:+word");
  await window.type(`git config pager.diff 'sed s/^/own:/'; rimz worktree diff t`);
  await window.sees("own:+word");
  await window.type("clear; GIT_PAGER=absent rimz worktree diff t");
  await window.sees(/^\+word/m);
});

test("run -w runs in the tree, with its variables, and leaves it standing", async ({ world }) => {
  const { port } = await world.json("worktree", "new", "t");
  expect(await world.rimz("run", "-w", "t", "--", "sh", "-c", "echo $PWD $RIMZ_PORT; exit 7")).toMatchObject({
    exitCode: 7,
    stdout: `${world.tree("t")} ${port}`,
  });
  expect(await world.sh("cd $TREES/t; echo 'echo $RIMZ_WORKTREE_NAME' | rimz run -w")).toBe("t");
  expect(world.exists("app/.git/worktrees/t/rimz-isolation.json")).toBe(false);
  expect(await world.failure("run", "-w", "u", "--", "true")).toMatchObject({ code: "NOT_FOUND" });
  expect(await world.failure("run")).toMatchObject({ code: "USAGE" });

  const window = await world.window('rimz run; echo "ended with $?"');
  await window.type('echo "in $RIMZ_WORKTREE_NAME"; exit 4');
  await window.sees("in pool-1");
  await window.sees("ended with 4");
});

test("run -w is confined as its tree is", async ({ world, skip }) => {
  if (!findProgram("bwrap")) skip("needs bubblewrap");
  await world.sh("rimz worktree new t; rimz run -w t --isolation sandbox -- true");
  expect((await world.rimz("run", "-w", "t", "--", "printenv", "RIMZ_ISOLATION")).stdout).toBe("sandbox");
  await (await world.window("rimz run -w t")).sees("rimz agents term -w t");
});

test("advice repeats --root, and the user's own text stays as it is", async ({ world }) => {
  await world.sh(`rimz worktree new t; put $TREES/t/notes 'run \`rimz gc\`'; git -C $TREES/t add notes
    git -C $TREES/t commit -qm 'Mention rimz gc'; git worktree add -q $ROOT/hand`);
  const said = (command) => world.sh(`cd $HOME; rimz ${command} --root ../app 2>&1 || true`);
  const rimz = `rimz --root ${world.repo}`;
  expect(await said("worktree why hand")).toContain(
    `hint: rimz leaves it alone, until you run \`${rimz} worktree adopt `,
  );
  expect(await said("worktree list")).toContain(`(${rimz} worktree adopt PATH`);
  expect(await said("worktree diff t")).toContain("+run `rimz gc`");
  expect(await said("worktree why t")).toContain(`\`${rimz} land t\``);
  const undo = /undo: (.*)/.exec(await said("land t --yes --no-check --keep"))[1];
  expect(await said("worktree why t")).toContain('"Mention rimz gc"');
  await world.sh(`cd $HOME; ${undo} --yes`);
  expect(await world.row("t")).toMatchObject({ state: "unlanded" });
});
