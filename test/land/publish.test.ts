import { gh } from "../../src/forge/gh.ts";
import { glab } from "../../src/forge/glab.ts";
import { tea } from "../../src/forge/tea.ts";
import { expect, test } from "../support/test.ts";
import { addPull, HOSTS, startForge } from "./mock-forge.ts";

const remoteBranches = (world) => world.sh("git -C $ROOT/origin.git for-each-ref --format='%(refname:short)' | xargs");

test("a push replaces only commits that the branch has had", async ({ world }) => {
  await world.sh(`publish; rimz worktree new t; commit $TREES/t x 1
    printf '#!/bin/sh\\npwd > $ROOT/hooked\\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`);
  expect(await world.json("worktree", "push", "t")).toMatchObject({
    remote: "origin",
    branch: "t",
    forced: false,
    pr: null,
  });
  expect(world.read("hooked").trim()).toBe(world.tree("t"));
  expect(await world.sh("git rev-parse --abbrev-ref t@{upstream}")).toBe("origin/t");
  await world.sh("commit . y 1; rimz worktree update t");
  expect(await world.json("worktree", "push", "t")).toMatchObject({ forced: true });

  const theirs = await world.sh(`git clone -q -b t $ROOT/origin.git $ROOT/other; commit $ROOT/other z 1
    git -C $ROOT/other push -q; git -C $TREES/t commit -q --amend -m again; git -C $ROOT/other rev-parse HEAD`);
  expect((await world.failure("worktree", "push", "t")).code).toBe("MERGE_CONFLICT");
  await world.sh("git fetch -q");
  expect((await world.failure("worktree", "push", "t")).code).toBe("MERGE_CONFLICT");
  expect(await world.sh("git -C $ROOT/origin.git rev-parse t")).toBe(theirs);
});

test("a seed below a stacked tree, a generated name and --pr with no forge push nothing", async ({ world }) => {
  world.config("[agents.worktree]\npush-guard = true");
  await world.sh(`publish; put .env TOKEN=0123456789; put .worktreeinclude .env; rimz worktree new low
    git -C $TREES/low add -f .env; git -C $TREES/low commit -qm oops; git -C $TREES/low rm -q --cached .env
    git -C $TREES/low commit -qm undo; rimz worktree new high --base low; commit $TREES/high x 1
    rimz worktree new plain; commit $TREES/plain y 1`);
  expect((await world.failure("worktree", "push", "high")).message).toContain(".env");
  const { name } = await world.json("worktree", "new");
  expect((await world.failure("worktree", "push", name)).hint).toContain("branch -m");
  expect((await world.failure("worktree", "push", "plain", "--pr")).hint).toContain("leave out --pr");
  expect(await remoteBranches(world)).toBe("main");
});

test.for(["gh", "glab", "tea"])("a pull request's life through the real %s", async (cli, { world }) => {
  using forge = await startForge(world, cli);
  const shown = async (...flags) => {
    const { trees, unreachable } = await world.json("status", ...flags);
    return [...trees.map(({ name, stage, pr }) => `${name} ${stage} ${pr?.number} ${pr?.review}`), ...unreachable];
  };
  await world.sh(`rimz worktree new low; change $TREES/low a.txt 5 one; git -C $TREES/low commit -q --amend -m '[fix]' -m '@notes, :branch {repo}'
    rimz worktree new high --base low; commit $TREES/high x 1`);
  expect(await shown("--fetch")).toEqual(["high review undefined undefined", "low review undefined undefined"]);

  // Forks' branches of the same name fill the first page, and one of our own is from long ago.
  for (let count = 0; count < 100; count++) addPull(forge, { branch: "low", source: "guest/app" });
  addPull(forge, { branch: "high", state: "merged", createdAt: "2020-01-01T00:00:00Z" });
  expect((await world.failure("worktree", "push", "high", "--pr")).hint).toContain("rimz worktree push low --pr");
  expect(await remoteBranches(world)).toBe("main");
  expect(await world.json("worktree", "push", "low", "--pr")).toMatchObject({ opened: true, pr: { number: 102 } });
  await world.json("worktree", "push", "high", "--draft");
  expect(await world.json("worktree", "push", "high", "--pr")).toMatchObject({ opened: false, changed: false });
  const [low, high] = forge.pulls.slice(101);
  expect(forge.pulls.slice(101)).toMatchObject([
    { branch: "low", target: "main", title: "[fix]", body: "@notes, :branch {repo}", draft: false },
    { branch: "high", target: "low", title: "write x", draft: true },
  ]);

  Object.assign(low, { approved: true });
  Object.assign(high, { fails: true });
  forge.listings = 0;
  expect(await shown()).toEqual(["high submitted 103 null", "low submitted 102 null"]);
  expect(forge.listings).toBe(0);
  const known = ["high failed 103 null", "low submitted 102 approved"];
  expect(await shown("--fetch")).toEqual(known);
  expect(forge.listings).toBe(cli === "glab" ? 2 : 1);

  forge.mode = "refused";
  expect(await shown("--fetch")).toEqual([
    ...known,
    { host: null, repo: world.repo, reason: expect.stringMatching(/401[^]*log in with/) },
  ]);
  forge.mode = "slow";
  const remote = { host: HOSTS[cli], path: "acme/app" };
  const env = { ...world.env };
  const call = { remote, name: "origin", cwd: world.repo, deadline: Date.now() + 500, env };
  await expect({ gh, glab, tea }[cli].list(call, ["low"], () => true)).rejects.toThrow("in time");
  forge.mode = undefined;

  // A pull request follows a rename, and a commit that only the forge has does not take the tree out of it.
  await world.sh("rimz worktree rename high upper; commit $TREES/high x 2");
  expect((await world.json("status")).trees[0]).toMatchObject({
    stage: "review",
    next: expect.stringContaining("push upper"),
  });
  expect(await world.json("worktree", "push", "upper")).toMatchObject({
    branch: "high",
    pr: { number: 103, ci: null },
  });
  await world.sh("git clone -q -b high $ROOT/origin.git $ROOT/web; commit $ROOT/web y 1; git -C $ROOT/web push -q");
  expect(await shown("--fetch")).toEqual(["low submitted 102 approved", "upper submitted 103 null"]);

  // The forge's squash differs from the tree's commits, so only its word proves the merge.
  await world.sh(`git clone -q $ROOT/origin.git $ROOT/other; change $ROOT/other a.txt 5 polished
    git -C $ROOT/other push -q`);
  low.state = "merged";
  expect((await world.failure("worktree", "push", "low", "--pr")).message).toContain("102 has been merged");
  const { removed } = await world.json("worktree", "sweep", "--fetch");
  expect(removed).toMatchObject([{ name: "low", proof: { method: "merged-pr" } }]);
});

test("tea opens nothing through the login of another host", async ({ world }) => {
  using forge = await startForge(world, "tea");
  await world.sh(`sed -i.old 's/ssh_host: [a-z.]*/ssh_host: other.test/' ~/.config/tea/config.yml
    rimz worktree new t; commit $TREES/t x 1`);
  expect((await world.failure("worktree", "push", "t", "--pr")).message).toContain("no login for the remote's host");
  expect(forge.pulls).toEqual([]);
});
