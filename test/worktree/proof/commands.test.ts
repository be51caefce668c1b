import { describe, expect, test } from "../../support/test.ts";

const T = '"$TREES/t"';
const edit = (name, line, text = name) => `rimz worktree new ${name}; change "$TREES/${name}" a.txt ${line} ${text}`;
const why = async (world, name = "t") => (await world.rimz("worktree", "why", name)).stdout;

describe("why", () => {
  test("names the commit that holds the work, and what to do next", async ({ world }) => {
    await world.sh(`${edit("topic", 5)}; change "$REPO" b.txt 1 x; squash topic; change "$REPO" a.txt 5 later`);
    const commit = await world.sh("git rev-parse main~");
    expect(await world.json("worktree", "why", "opi")).toMatchObject({
      name: "topic",
      proof: { method: "content", target: "main", commit },
      missing: [],
    });
    expect(await why(world, "topic")).toContain(
      `main held all of its changes at ${commit.slice(0, 10)} "squash topic"`,
    );
    expect(await why(world, "topic")).toContain("rimz worktree remove topic");
  });

  test("names the missing paths as text, and every keep reason with its fix", async ({ world }) => {
    await world.sh(`${edit("t", 5)}; squash t; commit ${T} $'x\\e[2J' 1; put "$TREES/t/new" 1; git worktree lock ${T}`);
    expect((await world.json("worktree", "why", "t")).missing).toEqual([{ path: "x\x1b[2J" }]);
    const text = await why(world);
    for (const part of ["x␛[2J", "git worktree unlock", "stash -u", "rimz land t"]) expect(text).toContain(part);
  });

  test("explains a tree whose marker is damaged", async ({ world }) => {
    await world.sh("rimz worktree new t; echo '{' > .git/worktrees/t/rimz-worktree.json");
    expect(await why(world)).toMatch(/^t: unknown · incomplete.*repair or delete/s);
  });

  test("a tree that only caught up with its base is still empty", async ({ world }) => {
    await world.sh(`rimz worktree new t; rimz worktree new u; commit "$TREES/u" x 1; git merge -q u; git -C ${T} merge -q main
      commit "$REPO" y 1; git -C ${T} rebase -q main`);
    expect(await world.row("t")).toMatchObject({ state: "landed", empty: true });
    expect(await world.row("u")).toMatchObject({ state: "landed", empty: false });
  });
});

describe("diff", () => {
  const paths = async (world) => (await world.json("worktree", "diff", "t")).files.map(({ path }) => path);

  test("shows commits, edits and new files, and nothing of the trunk's", async ({ world }) => {
    await world.sh(`${edit("t", 5)}; commit "$REPO" merged 1; git -C ${T} merge -q --no-edit main; commit "$REPO" later 1
      echo x >> "$TREES/t/b.txt"; put "$TREES/t/new" 1; put "$TREES/t/.env" 1`);
    const status = await world.sh(`git -C ${T} status --porcelain`);
    expect(await paths(world)).toEqual(["a.txt", "b.txt", "new"]);
    expect((await world.rimz("worktree", "diff", "t", "--stat")).stdout).toContain("3 files changed");
    expect(await world.sh(`git -C ${T} status --porcelain`)).toBe(status);
  });

  test("pipes a patch that applies, whatever the user's settings", async ({ world }) => {
    await world.sh(`git config diff.noprefix true; git config color.ui always; git config diff.external false
      ${edit("t", 5)}; printf 'caf\\xe9\\r\\n' > "$TREES/t/latin"; rimz worktree diff t | git apply`);
    expect(await world.sh(`cmp a.txt "$TREES/t/a.txt" && cmp latin "$TREES/t/latin" && echo same`)).toBe("same");
  });

  test("still shows the work once it is merged, and once the folder is gone", async ({ world }) => {
    await world.sh(`${edit("t", 5)}; commit "$REPO" x 1; git merge -q --no-edit t`);
    expect(await paths(world)).toEqual(["a.txt"]);
    await world.sh(`rm -r ${T}`);
    expect(await paths(world)).toEqual(["a.txt"]);
  });

  test("lets no file steer the terminal", async ({ world }) => {
    await world.sh(`rimz worktree new t; commit ${T} x $'a\\e[2Jb'`);
    const window = await world.window("rimz worktree diff t");
    await window.sees("+a␛[2Jb");
  });
});

describe("the radar", () => {
  const conflicts = async (world) =>
    Object.fromEntries((await world.json("worktree", "list")).worktrees.map((row) => [row.name, row.conflicts]));
  const trialMerges = async (world) => {
    await world.sh('GIT_TRACE="$ROOT/trace" rimz worktree list');
    return Number(await world.sh('grep -c merge-tree "$ROOT/trace" || true; rm "$ROOT/trace"'));
  };

  test("warns of trees that clash with each other or with their target", async ({ world }) => {
    await world.sh(`${edit("one", 5)}; ${edit("two", 6)}; ${edit("far", 20)}; ${edit("stale", 28)}
      change "$REPO" a.txt 28 trunk`);
    expect(await conflicts(world)).toEqual({
      one: [{ with: "two", paths: ["a.txt"] }],
      two: [{ with: "one", paths: ["a.txt"] }],
      far: [],
      stale: [{ with: "main", paths: ["a.txt"] }],
    });
    expect((await world.rimz("worktree", "list")).stdout).toContain("one would conflict with two");
    expect(await why(world, "one")).toContain("a.txt, with two");
  });

  test("compares with both the target and its upstream once those have diverged", async ({ world }) => {
    await world.sh(`${edit("here", 5)}; ${edit("there", 20)}; publish
      change "$REPO" a.txt 20 pushed; git push -q; git reset -q --hard HEAD^; change "$REPO" a.txt 5 unpushed`);
    expect(await conflicts(world)).toEqual({
      here: [{ with: "main", paths: ["a.txt"] }],
      there: [{ with: "origin/main", paths: ["a.txt"] }],
    });
  });

  test("sees a file against a folder, and ignores landed trees and equal edits", async ({ world }) => {
    await world.sh(`rimz worktree new file; commit "$TREES/file" x 1; rimz worktree new folder; commit "$TREES/folder" x/y 1
      ${edit("one", 5, "same")}; ${edit("two", 5, "same")}; ${edit("done", 20)}; squash done; change "$REPO" a.txt 20 later`);
    expect(await conflicts(world)).toEqual({
      file: [{ with: "folder", paths: ["x"] }],
      folder: [{ with: "file", paths: ["x"] }],
      one: [],
      two: [],
      done: [],
    });
  });

  test("merges only trees whose edits meet, and only once", async ({ world }) => {
    await world.sh(
      `${edit("one", 5)}; ${edit("two", 5)}; ${edit("far", 20)}; rimz worktree new other; commit "$TREES/other" x 1`,
    );
    expect(await trialMerges(world)).toBe(1);
    expect(await trialMerges(world)).toBe(0);
  });
});
