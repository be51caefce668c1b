import { chooseRemote, readBranches } from "../../src/git/branches.ts";
import { openRepository } from "../../src/git/repository.ts";
import { describe, expect, test } from "../support/test.ts";
import { headOf, openPullRequest } from "./pull-request/forges.ts";

const create = (world, ...args) => world.json("worktree", "new", ...args);
const refusal = (world, ...args) => world.failure("worktree", "new", ...args);

/** `origin` is the user's fork and `upstream` the project, which main tracks. $ROOT/peer is a maintainer's clone. */
const FORK = `git config --global "url.$ROOT/forge/.insteadOf" https://forge.example/
  for name in origin upstream guest; do
    git clone -q --bare . "$ROOT/forge/$name/app.git"; git remote add $name https://forge.example/$name/app.git
  done
  git fetch -q --all; git remote set-head origin main; git branch -qu upstream/main
  git clone -q https://forge.example/upstream/app.git "$ROOT/peer"
  # offer REMOTE TEXT REF...: pushes a new commit on top of main to these refs.
  offer() {
    git -C "$ROOT/peer" switch -q --detach main; commit "$ROOT/peer" offered "$2"
    for ref in "\${@:3}"; do git -C "$ROOT/peer" push -qf "https://forge.example/$1/app.git" "HEAD:refs/$ref"; done
  }`;
const pageOf = (remote, number) => `https://forge.example/${remote}/app/pull/${number}`;

test("the choice of remote for the trunk, pull requests and pushes", async ({ world }) => {
  const choicesAfter = async (story) => {
    await world.sh(story);
    const branches = await readBranches(await openRepository(world.repo));
    return ["trunk", "pull-requests", "push"].map((purpose) => chooseRemote(branches, purpose) ?? "-").join(" ");
  };
  expect(await choicesAfter("true")).toBe("- - -");
  expect(await choicesAfter("git remote add one .; git fetch -q one")).toBe("one one one");
  expect(await choicesAfter("git remote add rimz-fork-t .; git config remote.rimz-fork-t.rimz-fork true")).toBe(
    "one one one",
  );
  expect(await choicesAfter("git remote add two .; git fetch -q two")).toBe("- - -");
  expect(await refusal(world, "t", "--base", "fresh")).toMatchObject({
    message: expect.stringContaining("main tracks none of one, two"),
    hint: expect.stringContaining("--set-upstream-to"),
  });
  expect(await choicesAfter("git remote add origin .")).toBe("origin origin origin");
  expect(await choicesAfter("git remote add upstream .")).toBe("origin upstream origin");
  expect(await choicesAfter("git branch -qu two/main")).toBe("two upstream origin");
  expect(await choicesAfter("git config remote.pushDefault one; git config remote.two.gh-resolved base")).toBe(
    "two two one",
  );
});

test("the only remote may have any name, and keep pull requests where Bitbucket does", async ({ world }) => {
  await world.sh(`publish; git remote rename origin my/forge; git switch -qc topic; commit . offered 1
    git push -q "$ROOT/origin.git" topic HEAD:refs/pull-requests/7/from; git switch -q main; git branch -qD topic`);
  expect(await create(world, "--checkout", "my/forge/topic")).toMatchObject({ name: "topic", branch: "topic" });
  expect(await world.sh("git rev-parse --abbrev-ref topic@{upstream}")).toBe("my/forge/topic");
  expect((await create(world, "t", "--base", "fresh")).base.ref).toBe("my/forge/main");
  await create(world, "--from-pr", "7");
  expect(await headOf(world, "pr-7")).toBe(await headOf(world, "topic"));
});

test("fetching follows the remote's default branch, unless git is told not to", async ({ world }) => {
  await world.sh(`publish; git -C "$ROOT/origin.git" branch -m main trunk; git push -q origin main:refs/pull/7/head`);
  expect((await create(world, "--from-pr", "7")).base.ref).toBe("origin/trunk");
  expect((await world.rimz("worktree", "new", "t", "--base", "fresh")).stderr).toContain("in place of main");
  expect(await world.row("t")).toMatchObject({ target: "origin/trunk" });
  await world.sh(`git push -q origin main:dev; git remote set-head origin dev
    git config remote.origin.followRemoteHEAD never`);
  expect((await create(world, "u", "--base", "fresh")).base.ref).toBe("origin/dev");
});

describe("in a fork", () => {
  test("work starts from the project's trunk, and is swept once that has it", async ({ world }) => {
    await world.sh(`${FORK}; offer upstream newer heads/main`);
    expect((await create(world, "t", "--base", "fresh")).base.ref).toBe("upstream/main");
    expect(world.read(world.tree("t", "offered"))).toBe("newer\n");
    await world.sh(`change "$TREES/t" a.txt 5 mine; change "$ROOT/peer" a.txt 5 mine
      git -C "$ROOT/peer" commit -q --amend -m squashed; git -C "$ROOT/peer" push -q origin HEAD:main`);
    expect((await world.json("worktree", "sweep")).removed).toEqual([]);
    expect((await world.json("worktree", "sweep", "--fetch")).removed).toMatchObject([{ name: "t" }]);
  });

  test("work that the project took has landed, though main tracks the fork", async ({ world }) => {
    await world.sh(`${FORK}; git branch -qu origin/main; git branch release
      for name in t u; do rimz worktree new $name; done; rimz worktree new backport --base release; change . b.txt 1 local
      git branch -f release; git reset -q --hard HEAD~
      for name in t backport; do change "$TREES/$name" a.txt 5 mine; done; change "$TREES/u" a.txt 9 open
      change "$ROOT/peer" a.txt 5 mine; git -C "$ROOT/peer" commit -q --amend -m squashed; git -C "$ROOT/peer" push -q`);
    const swept = await world.json("worktree", "sweep", "--fetch", "--dry-run");
    expect(swept.removed).toMatchObject([{ name: "t", target: "main", proof: { target: "upstream/main" } }]);
    expect(await world.json("worktree", "merge", "t", "--yes")).toMatchObject({ outcome: "already-landed" });
    await world.sh("rm -r $ROOT/forge/upstream");
    const gone = await world.rimz("worktree", "sweep", "--fetch");
    expect(gone).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("could not fetch upstream/main") });
  });

  test("a branch is found in the fork or the project, and elsewhere only by name", async ({ world }) => {
    await world.sh(`${FORK}; offer origin 1 heads/mine heads/both; offer upstream 2 heads/both; offer guest 3 heads/other
      git fetch -q --all`);
    expect(await refusal(world, "mine")).toMatchObject({ message: expect.stringContaining("origin has a branch") });
    expect(await refusal(world, "--checkout", "other")).toMatchObject({ hint: expect.stringContaining("guest/other") });
    for (const branch of ["mine", "both", "guest/other"]) await create(world, "--checkout", branch);
    expect(await world.sh("git rev-parse --abbrev-ref {mine,both,other}@{upstream}")).toBe(
      "origin/mine\nupstream/both\nguest/other",
    );
    expect(await refusal(world, "x", "--checkout", "origin/both")).toMatchObject({ code: "BRANCH_EXISTS" });
  });

  test("each remote has its own pull request 7, also after a rename", async ({ world }) => {
    await world.sh(`${FORK}; offer upstream project pull/7/head; offer origin fork pull/7/head`);
    expect(await create(world, "--from-pr", "7")).toMatchObject({ name: "pr-7" });
    expect(await refusal(world, "--from-pr", pageOf("origin", 7), "--no-fetch")).toMatchObject({ code: "NOT_FOUND" });
    expect(await create(world, "--from-pr", pageOf("origin", 7))).toMatchObject({
      name: "pr-7-origin",
      base: { ref: "origin/main" },
    });
    expect(await world.sh("cat $TREES/pr-7{,-origin}/offered")).toBe("project\nfork");

    await world.sh("git remote rename origin mine; git remote rename upstream origin");
    for (const [remote, name] of [
      ["upstream", "pr-7"],
      ["origin", "pr-7-origin"],
    ]) {
      const launch = ["agents", "claude", "--from-pr", pageOf(remote, 7), "--no-fetch", "--dry-run"];
      expect((await world.rimz(...launch)).stdout.split(/\s/)).toContain(world.tree(name));
    }
  });

  test("only the branches of the repository itself vouch for a pull request", async ({ world }) => {
    await world.sh(`${FORK}; put .env secret; put .worktreeinclude .env
      offer upstream 1 pull/1/head heads/topic; offer guest 2 pull/2/head heads/topic
      offer upstream 3 pull/3/head; git -C "$ROOT/peer" push -q https://forge.example/origin/app.git HEAD:refs/heads/copy
      git fetch -q --all`);
    for (const written of ["1", pageOf("guest", 2), "3"]) await create(world, "--from-pr", written);
    await create(world, "offline", "--from-pr", "3", "--no-fetch");
    const seeded = ["pr-1", "pr-2", "pr-3", "offline"].filter((name) => world.exists(world.tree(name, ".env")));
    expect(seeded).toEqual(["pr-1"]);
  });

  test("the project is asked and pushed to, and the fork's branch of that name is left alone", async ({ world }) => {
    const pull = await openPullRequest(world);
    await world.sh(`git remote rename origin upstream; git remote add origin https://github.com/guest/app.git
      git branch topic; git push -qu origin topic`);
    expect(await create(world, "--from-pr", "42")).toMatchObject({ branch: "pr-42" });
    const pushed = await world.sh(`cd "$TREES/pr-42"; commit . fix.txt 1; git push -q; git rev-parse HEAD`);
    expect(await pull.sourceTip()).toBe(pushed);
    expect(await world.sh("git rev-parse topic")).toBe(await world.sh("git rev-parse main"));

    await pull.update(`git fetch -q; git reset -q --hard ${pushed}`, "merged");
    expect(await world.row("pr-42")).toMatchObject({ proof: { method: "merged-pr" } });
  });
});

test.for([
  ["gh", "work", "github.com", "github.com"],
  ["glab", "gitlab-work", "gitlab.example", "gitlab.example"],
  ["glab", "gitlab.example", "gitlab-gateway.example", "gitlab.example"],
])("%s is asked about the right host when ssh turns %s into %s", async ([cli, alias, real, host], { world }) => {
  await openPullRequest(world, { cli });
  world.program(
    "ssh",
    `#!/bin/bash\n[ "$1" != -G ] || exec echo "hostname ${real}"\ncd "$ROOT/forge"; exec sh -c "\${@: -1}"\n`,
  );
  await world.sh(`git remote set-url origin git@${alias}:acme/app.git`);
  const { pullRequest } = await create(world, "--from-pr", `https://${host}/acme/app/pull/42`);
  expect(pullRequest.push).toEqual({ repository: "origin", branch: "topic" });
});

test("glab is told an https port, and a login that was stored without one still serves", async ({ world }) => {
  await openPullRequest(world, { cli: "glab" });
  await world.sh(`git config --global --add "url.$ROOT/forge/.insteadOf" https://gitlab.example:8443/
    git remote set-url origin https://gitlab.example:8443/acme/app.git`);
  expect((await world.rimz("worktree", "new", "--from-pr", "42", "--dry-run")).stdout).toContain("to topic on origin");
  const byPort = `[ "$GITLAB_HOST" = gitlab.example:8443 ] || exit 1; set -- api --hostname gitlab.example "$2"`;
  world.script("glab", `${byPort}\n${world.read("glab.sh")}`);
  expect((await create(world, "--from-pr", "42")).pullRequest.review).toBe(null);
});

describe.for(["blob:none", "tree:0"])("a clone with the filter %s", (filter) => {
  const CLONE = `git config uploadpack.allowFilter true; cd "$ROOT"; mv app source
    git clone -q --filter=${filter} "file://$ROOT/source" app; cd app; rimz worktree new t; change "$TREES/t" a.txt 5 mine`;
  const packs = (world) => world.sh("ls .git/objects/pack");

  test("fetches what a proof lacks only when asked to fetch", async ({ world }) => {
    await world.sh(`${CLONE}; S="$ROOT/source"; change "$S" a.txt 20 one; change "$S" a.txt 5 mine
      change "$S" a.txt 5 later; commit "$S" unrelated 1; git fetch -q`);
    const before = await packs(world);
    expect((await world.json("worktree", "sweep")).kept).toMatchObject([{ state: "unknown" }]);
    expect((await world.rimz("worktree", "why", "t")).stdout).toContain("sweep --fetch");
    expect(await packs(world)).toBe(before);

    expect((await world.json("worktree", "sweep", "--fetch")).removed).toMatchObject([{ name: "t" }]);
    const unrelated = await world.sh('git -C "$ROOT/source" rev-parse HEAD:unrelated');
    expect(await world.sh("git cat-file --batch-all-objects --batch-check")).not.toContain(unrelated);
  });

  test("merges after a pull, but not while the files are out of reach", async ({ world }) => {
    await world.sh(`${CLONE}; change "$ROOT/source" a.txt 20 one; change "$ROOT/source" a.txt 25 two; git pull -q
      mv "$ROOT/source" "$ROOT/away"`);
    const { message } = await world.failure("worktree", "merge", "t", "--yes");
    expect(message).toContain("could not fetch the files");
    await world.sh('mv "$ROOT/away" "$ROOT/source"; rimz worktree merge t --yes');
    expect(await world.sh("grep [a-z] a.txt")).toBe("mine\none\ntwo");
  });
});
