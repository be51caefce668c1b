import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/base/files.ts";
import { journalFormat } from "../../src/worktree/fast-forward/journal.ts";
import { describe, expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";

const T = '"$TREES/t"';
const TWO = `rimz worktree new t; change ${T} a.txt 5 one; change ${T} a.txt 20 two`;
const DIVERGED = `${TWO}; commit ${T} new/c.txt c; change "$REPO" b.txt 1 trunk`;
const merge = (world) => world.json("worktree", "merge", "t", "--yes");
const refusal = (world) => world.failure("worktree", "merge", "t", "--yes");
const subjects = async (world, range) => (await world.sh(`git log --format=%s ${range}`)).split("\n");
const snapshot = (world) =>
  world.sh(`git for-each-ref; git worktree list; for dir in . ${T}; do git -C "$dir" status --porcelain; done`);

async function expectLanded(world) {
  expect(await world.sh(`git status --porcelain; git -C ${T} status --porcelain; git rev-list --merges main`)).toBe("");
  expect(await world.sh(`git -C ${T} rev-parse HEAD`)).toBe(await world.sh("git rev-parse main"));
  expect(await world.sh("sed -n '5p;20p' a.txt; head -1 b.txt; cat new/c.txt")).toBe("one\ntwo\ntrunk\nc");
  expect(await subjects(world, "main")).toHaveLength(5);
  expect(world.exists("app/.git/rimz/merge.json")).toBe(false);
}

describe("landing", () => {
  test("rebases, fast-forwards and says where", async ({ world }) => {
    await world.sh(DIVERGED);
    const { stdout } = await world.rimz("worktree", "merge", "t", "--yes");
    await expectLanded(world);
    expect(stdout.split("\n")).toEqual([
      "landed t on main",
      "  branch : t",
      `  head   : ${await world.sh("git rev-parse main")}`,
      `  the tree stays at ${world.tree("t")}; \`rimz worktree remove t\` reclaims it`,
    ]);
    expect(await world.row("t")).toMatchObject({ state: "landed", empty: false, removable: true });
    expect(await merge(world)).toMatchObject({ outcome: "already-landed" });
  });

  test("keeps the commits' ids when the destination has not moved, also from inside the tree", async ({ world }) => {
    const head = await world.sh(`${TWO} > /dev/null; git rev-parse t`).then((out) => out.split("\n").at(-1));
    await world.sh(`cd ${T}; rimz worktree merge t --yes`);
    expect(await world.sh("git rev-parse main")).toBe(head);
  });

  test("asks first, naming the destination", async ({ world }) => {
    await world.sh(DIVERGED);
    expect(await world.failure("worktree", "merge", "t")).toMatchObject({ exitCode: 5, code: "NEEDS_CONFIRMATION" });
    const window = await world.window("rimz worktree merge t");
    await window.sees("Land t (3 commits) on main");
    await window.press("Enter");
    await window.sees("Merge aborted; nothing changed.");
    await window.type("clear; rimz worktree merge t");
    await window.sees(/\[y\/N\]$/);
    await window.type("y");
    await window.sees("landed t on main");
    await expectLanded(world);
  });

  test("a stacked tree lands on its base in that base's checkout, and on the trunk once the base has", async ({
    world,
  }) => {
    await world.sh(`rimz worktree new base; commit "$TREES/base" base.txt 1; commit "$TREES/base" base.txt 2
      rimz worktree new t --base base; commit ${T} one.txt 1`);
    expect(await merge(world)).toMatchObject({ destination: "base" });
    expect(world.read(world.tree("base", "one.txt"))).toBe("1\n");
    await world.sh(`squash base; commit "$REPO" base.txt 3; commit ${T} two.txt 2`);
    expect(await merge(world)).toMatchObject({ destination: "main" });
    expect(await subjects(world, "-3 main")).toEqual(["write two.txt", "write base.txt", "squash base"]);
  });

  test("a remote-tracking base lands on its local branch, and stays unlanded until the push", async ({ world }) => {
    await world.sh(
      `publish; git branch -q --track another origin/main; rimz worktree new t --base origin/main; commit ${T} x 1`,
    );
    expect((await world.rimz("worktree", "merge", "t", "--yes")).stdout).toMatch(
      /^landed t on main.*until you push main there$/s,
    );
    expect((await world.row("t")).state).toBe("unlanded");
    expect(await merge(world)).toMatchObject({ outcome: "already-landed" });
    await world.sh("git push -q");
    expect((await world.row("t")).state).toBe("landed");
  });

  test("a follow-up that undoes squashed work lands too", async ({ world }) => {
    await world.sh(`${TWO}; commit ${T} debug.log x; squash t; git -C ${T} rm -q debug.log; git -C ${T} commit -qm tidy
      commit ${T} more.txt 1`);
    await merge(world);
    expect(await subjects(world, "-3 main")).toEqual(["write more.txt", "tidy", "squash t"]);
  });

  test("a detached HEAD, a tag named like the destination and contrary settings change nothing", async ({ world }) => {
    await world.sh(`${DIVERGED}; git -C ${T} branch bystander @~; git -C ${T} switch -q --detach; git tag main @~
      git config merge.ff false; git config rebase.updateRefs true; git config rebase.backend apply
      git config branch.main.mergeOptions --no-ff`);
    const bystander = await world.sh("git rev-parse bystander");
    await merge(world);
    await world.sh("git tag -d main");
    await expectLanded(world);
    expect(await world.sh("git rev-parse bystander")).toBe(bystander);
  });

  test("the user's conditional identity and merge attributes apply", async ({ world }) => {
    await world.sh(`git config -f ~/work user.email work@example.com; git config --global "includeIf.gitdir:$REPO/.path" ~/work
      commit "$REPO" docs/.gitattributes 'log merge=union'; commit "$REPO" docs/log 1; rimz worktree new t
      commit ${T} docs/log mine; commit "$REPO" docs/log theirs`);
    await merge(world);
    expect(await world.sh("git log -1 --format=%ce; cat docs/log")).toBe("work@example.com\ntheirs\nmine");
  });

  test("in a bare layout", async ({ world }) => {
    await world.sh(`git clone -q --bare . "$ROOT/p/.bare"; cd "$ROOT/p"; echo 'gitdir: .bare' > .git; git worktree add -q main main
      cd main; rimz worktree new t; commit "$(rimz worktree path t)" x 1; commit . y 1; rimz worktree merge t --yes`);
    expect(world.read("p/main/x")).toBe("1\n");
  });

  test("several at once all land", async ({ world }) => {
    await world.sh(`for n in 1 2 3 4; do rimz worktree new t$n; commit "$TREES/t$n" $n.txt $n; done`);
    await Promise.all([1, 2, 3, 4].map((n) => world.json("worktree", "merge", `t${n}`, "--yes")));
    expect(await world.sh("cat [1-4].txt; git status --porcelain")).toBe("1\n2\n3\n4");
  });
});

describe("merge commits in the tree", () => {
  const EVIL = `${DIVERGED}; git -C ${T} merge -q --no-commit main; put "$TREES/t/hidden" x; git -C ${T} add .; git -C ${T} commit -qm merge`;

  test("are flattened when that loses nothing", async ({ world }) => {
    await world.sh(`${DIVERGED}; git -C ${T} merge -q --no-edit main`);
    await merge(world);
    await expectLanded(world);
  });

  test("that add content are never dropped", async ({ world }) => {
    await world.sh(`${EVIL}; commit "$REPO" later 1`);
    expect(await refusal(world)).toMatchObject({
      code: "MERGE_CONFLICT",
      message: expect.stringContaining("merge commits"),
    });
    await world.sh(`git -C ${T} merge -q --no-edit main`);
    await merge(world);
    expect(world.read("app/hidden")).toBe("x\n");
  });
});

test("untracked files in the destination that are not in the way stay, and stop nothing", async ({ world }) => {
  await world.sh(`${DIVERGED}; commit ${T} docs/new.txt theirs; put notes.txt mine; put docs/draft.txt mine`);
  await merge(world);
  expect(await world.sh("cat docs/new.txt; git status --porcelain")).toBe("theirs\n?? docs/draft.txt\n?? notes.txt");
});

describe("refusals leave both sides as they were", () => {
  const REFUSALS = {
    "a conflict": ['change "$REPO" a.txt 20 theirs', "MERGE_CONFLICT", "conflicts with main in a.txt"],
    "a commit that the trunk has with other whitespace": [
      `commit ${T} x '  y'; commit "$REPO" x y`,
      "MERGE_CONFLICT",
      "in x",
    ],
    "a dirty tree": [`put "$TREES/t/x" 1`, "DIRTY", "1 file"],
    "a dirty destination": ["echo x >> b.txt", "DIRTY", "/app, has uncommitted changes in 1 file (b.txt)"],
    "an ignored file that the work would overwrite": [
      `put local/f mine; put "$TREES/t/local/f" x; git -C ${T} add -f local/f; git -C ${T} commit -qm f`,
      "DIRTY",
      "in the way: local/f",
    ],
    "an untracked file that the work would overwrite": [`put x mine; commit ${T} x theirs`, "DIRTY", "in the way: x"],
    "an untracked file where the work has a folder": [`put x mine; commit ${T} x/y theirs`, "DIRTY", "in the way: x"],
    "an untracked folder where the work has a file": [`put x/y mine; commit ${T} x theirs`, "DIRTY", "in the way: x"],
    "a paused rebase": [`git -C ${T} rebase -q --exec false main || true`, "TREE_KEPT", "a rebase"],
    "a process in the tree": [`(cd ${T}; exec sleep 600) &> /dev/null &`, "TREE_KEPT", "in use by"],
    "a destination that is not checked out": ["git switch -qc other", "TREE_KEPT", "main, which is not checked out"],
  };

  test.for(Object.entries(REFUSALS))("%s", async ([, [story, code, message]], { world }) => {
    await world.sh(`${DIVERGED}; ${story}`);
    const before = [await snapshot(world), statSync(world.tree("t", "a.txt")).mtimeMs, world.read("app/.env")];
    expect(await refusal(world)).toMatchObject({ exitCode: 5, code, message: expect.stringContaining(message) });
    expect([await snapshot(world), statSync(world.tree("t", "a.txt")).mtimeMs, world.read("app/.env")]).toEqual(before);
    expect(world.exists("app/.git/rimz/merge.json")).toBe(false);
  });

  test("an ignored file in the tree that the trunk now tracks survives the landing", async ({ world }) => {
    await world.sh(`${TWO}; put "$TREES/t/.env" mine; put .env theirs; git add -f .env; git commit -qm env`);
    expect((await world.rimz("worktree", "merge", "t", "--yes")).stderr).toContain("stays on its old commits");
    expect(world.read(world.tree("t", ".env"))).toBe("mine\n");
    expect((await world.row("t")).state).toBe("landed");
  });
});

describe("a killed merge", () => {
  /** Kills rimz when it starts this git command, after the command has run or in its place. */
  function killAt(world, command, when) {
    const git = findProgram("git");
    world.program(
      "git",
      `#!/bin/bash
      if [[ " $* " == *" ${command} "* && -n $RIMZ_GIT ]] && rm "$ROOT/armed" 2> /dev/null; then
        ${when === "after" ? `${git} "$@";` : ""} kill -9 $PPID; exit 1
      fi
      exec ${git} "$@"`,
    );
    world.write("armed", "");
  }

  /** Kills rimz and its git as the latter writes `file` in `checkout`, with other files written and locks held. */
  async function killWhileWriting(world, checkout, file) {
    world.write(
      "filter",
      `#!/bin/bash\n[ "$PWD" = '${checkout}' ] && rm "$ROOT/armed" 2> /dev/null && kill -9 0\nexec cat\n`,
    );
    chmodSync(join(world.root, "filter"), 0o755);
    await world.sh(
      `echo '${file} filter=die' > .git/info/attributes; git config filter.die.smudge "$ROOT/filter"; touch "$ROOT/armed"`,
    );
    const { signal } = await world.run("rimz", ["worktree", "merge", "t", "--yes"], { detached: true });
    expect(signal).toBe("SIGKILL");
  }

  const STEPS = ["read-tree", "rebase", "merge", "checkout"].flatMap((command) => [
    [command, "before"],
    [command, "after"],
  ]);

  test.for(STEPS)("at git %s, %s it runs, is finished by the next", async ([command, when], { world }) => {
    await world.sh(DIVERGED);
    killAt(world, command, when);
    expect((await world.rimz("worktree", "merge", "t", "--yes")).signal).toBe("SIGKILL");
    await merge(world);
    await expectLanded(world);
  });

  test("with the destination half written", async ({ world }) => {
    await world.sh(DIVERGED);
    await killWhileWriting(world, world.repo, "new/c.txt");
    expect(await world.sh("ls .git/index.lock; git status --porcelain")).toContain("M a.txt");
    await merge(world);
    await expectLanded(world);
  });

  test("with the tree half written", async ({ world }) => {
    await world.sh(DIVERGED);
    await killWhileWriting(world, world.tree("t"), "b.txt");
    await merge(world);
    await expectLanded(world);
  });

  test("never costs an edit made since", async ({ world }) => {
    await world.sh(DIVERGED);
    await killWhileWriting(world, world.repo, "new/c.txt");
    await world.sh("echo mine >> a.txt");
    expect(await refusal(world)).toMatchObject({ code: "DIRTY", message: expect.stringContaining("a.txt") });
    expect(world.read("app/a.txt")).toMatch(/mine\n$/);
    await world.sh("git stash -q");
    await merge(world);
    await expectLanded(world);
  });

  test("never costs a commit made since", async ({ world }) => {
    await world.sh(DIVERGED);
    killAt(world, "checkout", "before");
    await world.rimz("worktree", "merge", "t", "--yes");
    await world.sh(`commit ${T} late.txt 1`);
    await merge(world);
    expect(await subjects(world, "main")).toHaveLength(6);
    expect(world.read("app/late.txt")).toBe("1\n");
  });
});

test("the first release's journal opens", () => {
  expect(journalFormat.read(join(PROJECT, "test/fixtures/records/merge-journal.json"))).toMatchObject({
    name: "auth",
    destination: { ref: "refs/heads/main" },
  });
});
