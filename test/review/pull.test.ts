import { addPull, startForge } from "../land/mock-forge.ts";
import { expect, test } from "../support/test.ts";

const THREADS = [
  { id: 1, author: "eve", text: "why \x1b]0;this\x07?", path: "a.txt", line: 5, quote: "changed" },
  { id: 2, author: "bob", text: "this was fine", path: "a.txt", line: 5, old: true, quote: "5" },
  { id: 3, author: "bob", text: "settled", path: "b.txt", line: 1, resolved: true, quote: "1" },
];

const PULLED = [
  { author: "eve", path: "a.txt", line: 5, side: "new", quote: "changed" },
  { author: "bob", path: "a.txt", line: 5, side: "old", quote: "5", text: "this was fine" },
];

test.for(["gh", "glab"])("%s: open comments come once, and reach no agent by themselves", async (cli, { world }) => {
  using forge = await startForge(world, cli);
  await world.sh("rimz agents claude -w t --detach; change $TREES/t a.txt 5 changed; rimz worktree push t");
  expect(await world.failure("review", "pull", "t")).toMatchObject({ code: "NOT_FOUND" });
  addPull(forge, { branch: "t", threads: THREADS, base: await world.sh("git rev-parse main") });
  expect((await world.rimz("review", "pull", "t")).stdout).toMatch(/from eve\n +> changed\n +why \P{Cc}+\?\n/u);
  expect((await world.json("review", "list", "t")).comments).toMatchObject(PULLED);
  expect((await world.json("message", "list")).messages).toEqual([]);
  await world.sh("rimz review drop t c1");
  expect(await world.json("review", "pull", "t")).toMatchObject({ number: 1, comments: [] });
  forge.mode = "refused";
  expect(await world.failure("review", "pull", "t")).toMatchObject({ code: "FETCH_FAILED" });
  expect((await world.json("review", "list", "t")).comments).toMatchObject(PULLED.slice(1));
});

test("tea: a resolved thread stays out with its replies, and a request for changes comes in", async ({ world }) => {
  const onLine = ({ id, author, text, path, line, old, quote, resolved }) => ({
    id,
    body: text,
    user: { login: author },
    resolver: resolved ? { login: author } : null,
    path,
    diff_hunk: `@@ -4,2 +4,2 @@\n 4\n+${quote}`,
    position: old ? 0 : line,
    original_position: old ? line : 0,
  });
  const review = { user: { login: "bob" }, body: "needs tests", state: "REQUEST_CHANGES", comments_count: 4 };
  world.write(
    "reviews",
    JSON.stringify([
      { ...review, id: 9 },
      { ...review, id: 10, state: "PENDING" },
    ]),
  );
  world.write("comments", JSON.stringify([...THREADS, { ...THREADS[2], id: 4, resolved: false }].map(onLine)));
  world.script(
    "tea",
    'case "$*" in *page=1) cat $ROOT/reviews ;; */7/reviews/9/comments) cat $ROOT/comments ;; *page=2) echo "[]" ;; *) exit 1 ;; esac',
  );
  await world.sh(`publish; git config --global "url.$ROOT/origin.git.insteadOf" https://gitea.test/acme/app.git
    git remote set-url origin https://gitea.test/acme/app.git; git push -q origin HEAD:refs/pull/7/head
    rimz worktree new t --from-pr 7 --branch t`);
  expect((await world.json("review", "pull", "t")).comments).toMatchObject([
    ...PULLED,
    { path: null, text: "needs tests" },
  ]);
});
