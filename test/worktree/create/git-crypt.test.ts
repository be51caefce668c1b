import { findProgram } from "../../../src/base/files.ts";
import { install } from "../../sandbox/agent.ts";
import { testIn } from "../../sandbox/confined.ts";
import { describe, expect, test } from "../../support/test.ts";
import { openPullRequest } from "../pull-request/forges.ts";

const UNLOCKED = `git-crypt init; git-crypt init -k ci
  commit . .gitattributes $'secret* filter=git-crypt diff=git-crypt\\ntoken filter=git-crypt-ci'
  commit . secret hello; commit . token ci`;
const secretsIn = (world, name) => ["secret", "token"].map((file) => world.read(world.tree(name, file)));
const PLAIN = ["hello\n", "ci\n"];
const ENCRYPTED = Array(2).fill(expect.stringContaining("GITCRYPT"));

describe.skipIf(!findProgram("git-crypt"))("an unlocked git-crypt repository", () => {
  test("gets decrypted trees, whose commits are encrypted and whose records hold no key", async ({ world }) => {
    await world.sh(`${UNLOCKED}; rimz worktree new t; commit "$TREES/t" secret2 more; rimz worktree remove t --force`);
    expect(await world.sh("grep -rl GITCRYPTKEY .git")).toMatch(/^(\.git\/git-crypt\/keys\/\w+\n?){2}$/);
    await world.sh("rimz worktree restore t; rimz pool get");
    expect([secretsIn(world, "t"), secretsIn(world, "pool-1")]).toEqual([PLAIN, PLAIN]);
    expect(await world.sh("git cat-file blob t:secret2")).toContain("GITCRYPT");
    await world.sh(`cd "$TREES/t"; git-crypt lock; test -f "$REPO/.git/git-crypt/keys/default"`);
  });

  test("stays locked for a stranger's pull request until it is trusted", async ({ world }) => {
    await world.sh(UNLOCKED);
    const pull = await openPullRequest(world, { fork: true });
    const inTree = (script) => world.sh(script, { cwd: world.tree("pr-42") });
    const launch = ["agents", "claude", "go", "-p", "--from-pr", "42"];
    world.script("claude", "true");
    expect((await world.rimz("worktree", "new", "--from-pr", "42")).stdout).toMatch(/without +: your git-crypt key/);
    await world.sh("rimz worktree remove pr-42 --force");
    expect(world.read("app/.git/config")).not.toContain("includeIf");
    await world.sh("rimz worktree restore pr-42");
    expect(secretsIn(world, "pr-42")).toEqual(ENCRYPTED);
    expect(await inTree("touch secret token; git status --short; find $(git rev-parse --git-dir) -name keys")).toBe("");
    expect(await inTree("put secret2 plain; git add secret2 2>&1 || rm secret2")).toContain("locked in this tree");

    await world.rimz(...launch, "--trust-pr");
    expect(secretsIn(world, "pr-42")).toEqual(PLAIN);
    expect(await inTree("git status --short")).toBe("");
    await pull.update("change . a.txt 6 more");
    expect((await world.failure(...launch)).message).toContain("holds your git-crypt key");
  });

  testIn("sandbox")("lets a confined agent commit other files, with no key", async ({ world }) => {
    install(world);
    await world.sh(UNLOCKED);
    const script = `echo 1 > work; git add -A; git commit -qm work; git status --short
      cat $(git rev-parse --git-dir)/git-crypt/keys/* $REPO/.git/git-crypt/keys/* 2> /dev/null; git log -1 --format=%s`;
    const { stdout } = await world.rimz("agents", "claude", script, "-p", "-w", "t", "--isolation", "sandbox");
    expect(stdout).toBe("work");
  });
});
