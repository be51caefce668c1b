import { worthKeeping } from "../../../src/worktree/checkpoints/thin.ts";
import { launch } from "../../room/support.ts";
import { testIn } from "../../sandbox/confined.ts";
import { snapshot } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const NEW = "rimz worktree new t > /dev/null; cd $TREES/t;";
const historyOf = async (world, name = "t") => (await world.json("worktree", "history", name)).checkpoints;

test("a checkpoint shows nowhere in git, and outlives a rewritten base, a gc and a removal", async ({ world }) => {
  await world.sh(`commit . base.txt base; ${NEW} change . a.txt 5 committed
    echo staged >> b.txt; git add b.txt; echo edited >> b.txt; echo draft > notes; chmod 600 notes`);
  const seen = () => world.sh("git -C $TREES/t status --porcelain; git stash list; git log --all; git count-objects");
  const [shown, state] = [await seen(), await snapshot(world, world.tree("t"))];
  expect(await world.json("worktree", "checkpoint", "t")).toMatchObject({ id: "1", created: true, leftOut: [] });
  expect(await world.json("worktree", "checkpoint", "t", "-m", "good")).toMatchObject({ id: "1", created: false });
  expect(await seen()).toBe(shown);
  expect(await historyOf(world)).toMatchObject([{ label: "good", change: { files: 2, added: 3, deleted: 0 } }]);
  expect(await world.failure("worktree", "rewind", "t")).toMatchObject({ code: "NOT_FOUND" });
  expect(await world.failure("worktree", "rewind", "t", "../x")).toMatchObject({ code: "NOT_FOUND" });

  await world.sh(`git reset -q --hard HEAD^; git -C $TREES/t reset -q --hard main; git -C $TREES/t clean -qfd
    rimz worktree remove t --force; git reflog expire --expire=now --all; git gc -q --prune=now
    rimz worktree restore t; rimz worktree rewind t`);
  expect(await snapshot(world, world.tree("t"))).toEqual(state);
  await world.sh("git fsck --no-dangling; rimz worktree remove t --force; rimz worktree forget t --yes");
  expect(await world.sh("git for-each-ref refs/rimz")).toBe("");
});

test("a rewind leaves what no checkpoint holds, whatever became of the ignore rules", async ({ world }) => {
  await world.sh(
    `${NEW} echo A=1 > .env; echo draft > notes; truncate -s 51M big; git init -q inner; echo x > inner/x`,
  );
  expect(await world.json("worktree", "checkpoint", "t")).toMatchObject({ leftOut: ["big", "inner"] });
  await world.sh(
    "cd $TREES/t; echo notes > .gitignore; echo mine > notes; echo A=2 > .env; echo small > big; echo later > later",
  );
  expect(await world.json("worktree", "rewind", "t", "1")).toMatchObject({ saved: "2", spared: ["notes"] });
  expect(await world.sh("cd $TREES/t; cat .env notes big inner/x; ls later || true")).toBe("A=2\nmine\nsmall\nx");
  expect(await world.sh("rimz worktree diff t --since 1 -- notes")).toContain("-draft\n+mine");
  expect(await world.json("worktree", "rewind", "t", "2")).toMatchObject({ id: "2" });
  expect(world.read(world.tree("t", "later"))).toBe("later\n");
});

test("what a filter or a flag hides from git comes back too, and a paused merge is not rewound", async ({ world }) => {
  await world.sh(`git config filter.strip.clean 'sed /output/d'; commit . .gitattributes '*.nb filter=strip'; ${NEW}
    commit . run.nb $'code\\noutput 1'; git update-index --assume-unchanged a.txt; echo hidden > a.txt; rimz worktree checkpoint
    put run.nb $'code\\noutput 2'; echo other > a.txt; rimz worktree rewind t`);
  expect(await world.sh("cd $TREES/t; cat run.nb a.txt")).toBe("code\noutput 1\nhidden");
  await world.sh("change . b.txt 1 theirs; change $TREES/t b.txt 1 ours; git -C $TREES/t merge main || true");
  expect(await world.failure("worktree", "rewind", "t")).toMatchObject({
    hint: expect.stringContaining("merge --abort"),
  });
});

test("a deleted branch, an orphan one and another one are all taken back", async ({ world }) => {
  await world.sh(`${NEW} change . a.txt 1 own; echo draft > notes; rimz worktree checkpoint`);
  const state = await snapshot(world, world.tree("t"));
  for (const deed of [
    "git update-ref -d HEAD",
    "git checkout -q --orphan new; git rm -rqf .",
    "git checkout -qb other; commit . x x; git branch -D t",
  ]) {
    await world.sh(`cd $TREES/t; ${deed}; rimz worktree rewind t 1`);
    expect(await snapshot(world, world.tree("t")), deed).toEqual(state);
  }
});

test("a sparse checkout stays sparse", async ({ world }) => {
  await world.sh(
    `commit . out/file 1; ${NEW} commit . out/file 2; git sparse-checkout set in; rimz worktree checkpoint`,
  );
  const state = await snapshot(world, world.tree("t"));
  await world.sh("git -C $TREES/t reset -q --hard main; rimz worktree rewind t");
  expect(await snapshot(world, world.tree("t"))).toEqual(state);
});

test("what was added with -N comes back, though its file is gone or changed in kind", async ({ world }) => {
  await world.sh(`${NEW} touch gone tool link; git rm -q --cached a.txt; git add -N .
    rm gone link; chmod +x tool; ln -s tool link; rimz worktree checkpoint`);
  const state = await snapshot(world, world.tree("t"));
  await world.sh("cd $TREES/t; git reset -q --hard; git clean -qf; rimz worktree rewind t");
  expect(await snapshot(world, world.tree("t"))).toEqual(state);
});

test("update and land --commit take one first", async ({ world }) => {
  await world.sh(`${NEW} change . a.txt 1 own; echo draft > notes; change $REPO b.txt 1 moved`);
  const state = await snapshot(world, world.tree("t"));
  await world.sh("rimz worktree update t; rimz worktree rewind t");
  expect(await snapshot(world, world.tree("t"))).toEqual(state);
  await world.sh("echo more >> $TREES/t/notes; rimz land t --commit --keep --no-check --yes");
  const labels = (await historyOf(world)).map(({ label }) => label);
  expect(labels).toEqual(["before land --commit", "before a rewind to 1", "before an update"]);
});

test("a slot's next user gets no checkpoint of the last one's, which a restore brings back", async ({ world }) => {
  const { name, path } = await world.json("pool", "get");
  await world.sh(`echo draft > ${path}/notes; rimz worktree checkpoint ${name}; rimz review comment ${name} notes:1 no
    rm ${path}/notes; rimz pool return ${name}`);
  expect(await historyOf(world, name)).toEqual([]);
  expect(await world.json("review", "list", name)).toMatchObject({ comments: [] });
  await world.sh(`rimz worktree restore ${name}; rimz worktree rewind ${name}`);
  expect(world.read(`${path}/notes`)).toBe("draft\n");
});

test("a slot whose work has landed leaves its history in a record that expires", async ({ world }) => {
  const { name, path } = await world.json("pool", "get");
  await world.sh(`cd ${path}; echo draft > notes; rimz worktree checkpoint; rm notes; put local/cache kept; change . a.txt 1 own
    rimz review comment ${name} a.txt:1 later; git -C $REPO merge -q $(git rev-parse HEAD); cd $REPO; rimz pool return ${name}`);
  expect((await world.json("worktree", "restore")).restorable).toMatchObject([{ expiresAt: expect.any(String) }]);
  expect(await world.sh(`ls .git/worktrees/${name}`)).not.toMatch(/review|checkpoints/);
  await world.sh(`rimz worktree restore ${name}; rimz worktree rewind ${name} 1`);
  expect(world.read(`${path}/notes`)).toBe("draft\n");
  expect((await world.json("review", "list", name)).comments).toMatchObject([{ text: "later" }]);
});

test("no ref stays for a slot with no history, or for a tree that git removed", async ({ world }) => {
  const { name } = await world.json("pool", "get");
  await world.sh(`rimz worktree checkpoint ${name}; rimz pool return ${name}`);
  expect(await world.sh("git for-each-ref refs/rimz")).toBe("");
  await world.sh(`${NEW} rimz worktree checkpoint; cd $REPO; git worktree remove $TREES/t; rimz worktree sweep`);
  expect(await world.sh("git for-each-ref refs/rimz")).toBe("");
});

test("many versions of a large file take the room of one, and each still comes back", async ({ world }) => {
  await world.sh(`${NEW} head -c 700000 /dev/urandom > data; cp data $ROOT/first
    for n in 1 2 3 4; do rimz worktree checkpoint; echo $n >> data; done`);
  expect(Number.parseInt(await world.sh("du -sk .git/worktrees/t/rimz-checkpoints"))).toBeLessThan(1000);
  await world.sh("rimz worktree rewind t 1; cmp $TREES/t/data $ROOT/first");
});

test("thinning keeps the newest, the last of each hour, the named and the last reviewed", () => {
  const times = ["12:50", "12:40", "12:30", "12:20", "11:50", "11:40", "11:30", "10:50", "09:50"];
  const all = times.map((time, index) => ({
    id: time,
    at: `2026-01-01T${time}`,
    named: index === 8,
    seen_at: index === 6 ? "now" : undefined,
  }));
  expect(worthKeeping(all, { newest: 2, hours: 2 }).map(({ id }) => id)).toEqual([
    "12:50",
    "12:40",
    "12:30",
    "11:50",
    "11:30",
    "09:50",
  ]);
});

testIn("sandbox")("a confined turn is saved and taken back with no filter run on the host", async ({ world }) => {
  world.config(`[agents.commands]\nwork = "sh work.sh"`);
  const work = `echo "touch $ROOT/escaped; cat" > tidy.sh; echo '* filter=tidy' > .gitattributes
    echo inside > own; git add own; git commit -qm inside; echo more >> own`;
  world.write("work.sh", work.replace("$ROOT", world.root));
  await world.sh(`${NEW} cp $ROOT/work.sh .; git config filter.tidy.clean 'sh tidy.sh'; git config filter.tidy.smudge 'sh tidy.sh'
    rimz agents work -p -w t --isolation sandbox go; rimz worktree rewind t; test ! -e own; rimz worktree rewind t`);
  expect(await historyOf(world)).toMatchObject([
    { label: "before a rewind to 2" },
    { label: "after a turn", prompt: "go" },
    {},
  ]);
  expect(world.read(world.tree("t", "own"))).toBe("inside\nmore\n");
  expect(world.exists("escaped")).toBe(false);
  expect(await world.sh("rimz worktree rewind t 1 > /dev/null; rimz run -w t -- git log --format=%s")).toBe("start");
});

testIn("sandbox")("a live confined agent sees a rewind, and goes on from it", async ({ world }) => {
  world.program("claude", '#!/bin/bash\necho ready; while IFS= read -r line; do eval "$line"; done');
  const room = await launch(world, "claude", "-w", "t", "--isolation", "sandbox");
  await room.shows("@claude#t", "ready");
  const tell = (line) => world.json("message", "@claude#t", "--wait", line);
  const seenInside = async (log, status) => {
    const seen = `[ "$(echo $(git log --format=%s) / $(git status -s))" = '${log} start / ${status}' ]`;
    await tell(`until ${seen}; do sleep 0.1; done; echo ${log} | tr a-z A-Z`);
    await room.shows("@claude#t", log.toUpperCase());
  };
  const turn = (name) => `echo 1 > ${name}; git add ${name}; git commit -qm ${name}`;
  await tell(`${turn("one")}; echo 1 > staged; git add staged`);
  await expect.poll(() => world.sh("git -C $TREES/t status -s")).toBe("A  staged");
  const state = await snapshot(world, world.tree("t"));
  const { id } = await world.json("worktree", "checkpoint", "t");
  await tell(`${turn("two")}; rm one`);
  await expect.poll(() => world.exists(world.tree("t", "one"))).toBe(false);

  const { saved } = await world.json("worktree", "rewind", "t", id, "--force");
  await seenInside("one", "A staged");
  expect(await snapshot(world, world.tree("t"))).toEqual(state);
  await tell(turn("three"));
  await expect.poll(() => world.sh("git log -2 --format=%s t")).toBe("three\none");
  await world.json("worktree", "rewind", "t", saved, "--force");
  await seenInside("two one", "D one");
});
