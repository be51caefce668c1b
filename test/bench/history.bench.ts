// Scores the landing proof on a real project's squash-merged pull requests.
// RIMZ_HISTORY names a `git clone --mirror` of a GitHub repository, which has each pull request's head.
import { join, resolve } from "node:path";
import { openRepository } from "../../src/git/repository.ts";
import { openJudge } from "../../src/worktree/proof/judge.ts";
import { World } from "../support/world.ts";

const TRUNK_COMMITS = 1000;

/** The pull requests that the trunk took as one commit, whose subject ends in "(#N)". */
async function squashMerges(mirror) {
  const refs = await mirror.git.text(["for-each-ref", "--format=%(refname) %(objectname)", "refs/pull/*/head"]);
  const heads = new Map(refs.split("\n").map((line) => line.split(" ")));
  const subjects = await mirror.git.text(["log", "--first-parent", "--no-merges", `-${TRUNK_COMMITS}`, "--format=%s"]);
  const numbers = new Set(subjects.match(/(?<=\(#)\d+(?=\)$)/gm));
  return [...numbers]
    .map((number) => ({ number, head: heads.get(`refs/pull/${number}/head`) }))
    .filter(({ head }) => head);
}

/** The pull request with one more commit, which only indents the first line of a file that it changed. */
async function withLateCommit(repo, { number, head, fork }) {
  const [entry, path] = await repo.git.fields(["diff-tree", "-r", "-z", "--diff-filter=AM", fork, head]);
  const [, mode, , blob] = entry?.split(" ") ?? [];
  if (!mode?.startsWith("100")) return [];
  const text = Buffer.concat([Buffer.from(" \t "), await repo.git.bytes(["cat-file", "blob", blob])]);
  const commit = `commit refs/late/${number}\ncommitter Test <test@example.com> now\ndata 4\nlate\nfrom ${head}\n`;
  const input = Buffer.concat([Buffer.from(`${commit}M ${mode} inline ${path}\ndata ${text.length}\n`), text]);
  await repo.git.text(["fast-import", "--quiet", "--date-format=now"], { input });
  return [{ number, fork, head: await repo.git.text(["rev-parse", `refs/late/${number}`]) }];
}

async function judgeAll(repo, pulls) {
  using judge = await openJudge(repo);
  const judged = pulls.map(async ({ number, head, fork }) => ({
    number,
    ...(await judge.landing({ head, baseRefName: "refs/heads/main", baseCommit: fork, ownRefs: [] })),
  }));
  return Promise.all(judged);
}

async function score(world, mirror) {
  const repo = await openRepository(world.repo);
  world.write("app/.git/objects/info/alternates", join(mirror.commonDir, "objects"));
  await repo.git.text(["update-ref", "refs/heads/main", await mirror.git.text(["rev-parse", "HEAD"])]);
  const pulls = await squashMerges(mirror);
  const late = [];
  for (const [index, pull] of pulls.entries()) {
    pull.fork = await repo.git.text(["merge-base", "main", pull.head]);
    if (index % 4 === 0) late.push(...(await withLateCommit(repo, pull)));
  }

  const missed = (await judgeAll(repo, pulls)).filter(({ state }) => state !== "landed");
  const wrong = (await judgeAll(repo, late)).filter(({ state }) => state === "landed");
  const list = (rows) => rows.map(({ number }) => ` #${number}`).join("");
  console.log(
    `git branch --merged proves ${pulls.filter(({ head, fork }) => head === fork).length} of ${pulls.length}`,
  );
  console.log(`rimz proves ${pulls.length - missed.length} of ${pulls.length}; missed:${list(missed) || " none"}`);
  console.log(`with a late commit, ${wrong.length} of ${late.length} are wrongly landed${list(wrong)}`);
  if (wrong.length > 0 || missed.length > pulls.length * 0.02) process.exitCode = 1;
}

if (process.env.RIMZ_HISTORY) {
  const world = await World.create();
  await score(world, await openRepository(resolve(process.env.RIMZ_HISTORY))).finally(() => world.dispose());
} else console.log("skipped: set RIMZ_HISTORY to a mirror of a project that squashes its pull requests");
