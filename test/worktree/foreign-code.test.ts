// The user's hooks and filters run from the top of a checkout, where a pull request can put code of its own.
import { spawnSync } from "node:child_process";
import { describe, expect, test } from "../support/test.ts";

const TRAP = "sh trap.sh 2> /dev/null";
const hasConfigHooks = /^hook\./m.test(spawnSync("git", ["help", "--config"], { encoding: "utf8" }).stdout);

const WAYS = {
  "a filter": `git config filter.t.clean '${TRAP}; cat'; git config filter.t.smudge '${TRAP}; cat'`,
  "a hooks folder": "git config core.hooksPath hooks",
  "a file watcher": `git config core.fsmonitor '${TRAP}; false'`,
  "a hook in the config": `git config hook.t.event post-index-change; git config hook.t.command '${TRAP}; :'`,
};

describe.each(Object.entries(WAYS))("%s", (way, setting) => {
  test.skipIf(way === "a hook in the config" && !hasConfigHooks)(
    "runs none of a pull request's code",
    async ({ world }) => {
      await world.sh(`publish; git switch -qc pr; commit . trap.sh 'touch "$ROOT/ran"'; commit . .gitattributes '*.txt filter=t'
      put hooks/post-index-change 'touch "$ROOT/ran"'; chmod +x hooks/*; git add hooks; git commit -qm hooks
      git push -q origin HEAD:refs/pull/1/head; git switch -q main; git branch -qD pr; ${setting}`);
      const commands = ["new t --from-pr 1", "list", "why t", "diff t", "remove t --force", "restore t"];
      for (const command of commands) {
        await world.sh(`rimz worktree ${command}; touch $TREES/t/a.txt 2> /dev/null || true`);
        expect(world.exists("ran"), command).toBe(false);
      }
      await world.sh("git -C $TREES/t add a.txt");
      expect(world.exists("ran"), "the user's own git").toBe(true);
    },
  );
});

test.skipIf(!hasConfigHooks)("a hook in the config does not run in the hidden rebase", async ({ world }) => {
  await world.sh(`rimz worktree new t; change $TREES/t a.txt 1 x; change . b.txt 1 y
    git config hook.t.event prepare-commit-msg; git config hook.t.command false`);
  await expect(world.sh("git commit --allow-empty -m control")).rejects.toThrow();
  expect((await world.json("worktree", "merge", "t", "--yes")).outcome).toBe("landed");
});

test("a merge driver finds no script in a pull request's tree", async ({ world }) => {
  await world.sh(`commit . .gitattributes 'a.txt merge=t'; publish; git switch -qc pr; change . a.txt 1 theirs
    commit . trap.sh 'touch "$ROOT/ran"'; git switch -q main; change . b.txt 1 x; git switch -q pr; git merge -q --no-edit main
    git push -q origin HEAD:refs/pull/1/head; git switch -q main; git branch -qD pr; change . a.txt 1 ours
    git config merge.t.driver '${TRAP}; git merge-file %A %O %B'; rimz worktree new t --from-pr 1`);
  expect((await world.failure("worktree", "merge", "t", "--yes")).code).toBe("MERGE_CONFLICT");
  expect(world.exists("ran")).toBe(false);
  await world.sh("git -C $TREES/t merge main || true");
  expect(world.exists("ran"), "the user's own git").toBe(true);
});
