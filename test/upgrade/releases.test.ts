// What each release stored, opened by today's rimz. scripts/capture-release.ts says how the state came about.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addresses, recordStarts } from "../launch/panes.ts";
import { obstacleTo } from "../sandbox/engines.ts";
import { snapshot } from "../support/snapshot.ts";
import { describe, expect, test as worldTest } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";
import { unpack } from "./image.ts";

const RELEASES = join(PROJECT, "test/fixtures/releases");

describe.each(readdirSync(RELEASES))("the state in %s", (file) => {
  /** `facts` is what the release reported, and what its trees held. */
  const test = worldTest.extend({
    facts: [
      async ({ world }, use) => {
        await world.sh('rm -r "$REPO"');
        await unpack(JSON.parse(readFileSync(join(RELEASES, file), "utf8")), world.root);
        await use(JSON.parse(world.read("facts.json")));
      },
      { auto: true },
    ],
  });

  test("every tree is listed as it was left, and the killed server holds none", async ({ world, facts }) => {
    const { stdout, stderr } = await world.rimz("worktree", "list", "--json");
    const rows = Object.fromEntries(JSON.parse(stdout).worktrees.map((row) => [row.name, row]));
    const expected = {
      landed: { state: "landed", proof: { method: "content" }, removable: true },
      unlanded: { state: "unlanded", ahead: 1, keepReasons: ["unlanded"] },
      dirty: { dirty: true, keepReasons: ["dirty"] },
      adopted: { branch: "release", state: "unlanded" },
      "fix-login": { branch: "fix/login", path: world.tree("fix-login"), state: "unlanded" },
      "pr-1": { fromPr: 1, state: "unlanded" },
      leased: { lease: { id: facts.treeLease, holder: "ci" }, keepReasons: ["leased"] },
      confined: { isolation: { mode: "sandbox", firewall: false }, keepReasons: ["unlanded"] },
      talk: { keepReasons: ["unlanded"] },
      "pool-1": { pool: true, lease: { id: facts.slotLease, holder: "job-7" } },
      "pool-2": { pool: true, lease: null, dirty: false },
      [`swarm-${facts.task}-c1`]: { state: "unlanded" },
      [`swarm-${facts.task}-c2`]: { state: "unlanded" },
    };

    expect(stderr).toBe("");
    expect(rows).toMatchObject(expected);
    expect(Object.keys(rows)).toHaveLength(Object.keys(expected).length);
    for (const row of Object.values(rows)) expect(row).toMatchObject({ condition: "intact", holders: [] });
    expect(await world.sh("rimz worktree path fix/login")).toBe(world.tree("fix-login"));
    expect((await world.json("server", "status")).running).toBe(false);
  });

  test("a new tree gets ports that no stored tree holds", async ({ world }) => {
    const held = (await world.json("worktree", "list")).worktrees.map(({ port }) => port);
    expect(held).toContain(12000);
    expect(held).not.toContain((await world.json("worktree", "new", "later")).port);
  });

  test("gc finds the repository, and takes the landed tree and no work", async ({ world, facts }) => {
    await world.sh("cd ~; rimz gc --all");

    const { landed, ...others } = facts.kept;
    expect(world.exists(world.tree("landed"))).toBe(false);
    for (const [name, held] of Object.entries(others)) expect(await snapshot(world, world.tree(name))).toEqual(held);
    await world.json("worktree", "restore", "landed");
    expect(await snapshot(world, world.tree("landed"))).toEqual(landed);
  });

  test("every restore record is listed", async ({ world }) => {
    const { restorable } = await world.json("worktree", "restore");
    expect(Object.fromEntries(restorable.map((record) => [record.name, record]))).toMatchObject({
      forced: { kind: "removed", branch: "forced", saved: expect.arrayContaining([".env", "a.txt"]) },
      swept: { kind: "removed", branch: "swept" },
      parked: { kind: "parked", branch: "parked" },
      "pool-2": { kind: "reset", branch: null },
    });
    expect(restorable).toHaveLength(4);
  });

  test.for(["forced", "swept", "parked", "pool-2"])("%s is restored byte for byte", async (name, { world, facts }) => {
    await world.sh("git gc -q --prune=now");
    const { path } = await world.json("worktree", "restore", name);
    expect(await snapshot(world, path)).toEqual(facts.removed[name]);
    await world.sh("git fsck --strict --no-dangling");
  });

  test.for(["dirty", "fix-login", "pr-1"])("%s is removed and restored whole", async (name, { world, facts }) => {
    await world.json("worktree", "remove", name, "--force");
    expect(world.exists(world.tree(name))).toBe(false);
    await world.json("worktree", "restore", name);
    expect(await snapshot(world, world.tree(name))).toEqual(facts.kept[name]);
  });

  test("a tree's lease holds until it is released by its id", async ({ world, facts }) => {
    const release = ["worktree", "release", "leased", "--if-lease-id"];
    expect((await world.failure(...release, facts.slotLease)).code).toBe("LEASE_MISMATCH");
    expect((await world.failure("worktree", "remove", "leased")).code).toBe("TREE_KEPT");

    await world.json(...release, facts.treeLease);
    await world.json("worktree", "remove", "leased");
    expect(world.exists(world.tree("leased"))).toBe(false);
  });

  test("a leased slot goes to nobody else until it is returned by its id", async ({ world, facts }) => {
    const giveBack = ["pool", "return", "pool-1", "--if-lease-id"];
    expect((await world.failure(...giveBack, facts.treeLease)).code).toBe("LEASE_MISMATCH");
    expect((await world.json("pool", "get")).name).toBe("pool-2");

    await world.json(...giveBack, facts.slotLease);
    expect((await world.json("pool", "get")).name).toBe("pool-1");
  });

  test("each agent resumes its own conversation", async ({ world, facts }) => {
    const nextStart = recordStarts(world);
    await world.json("agents", "resume");

    expect(await addresses(world)).toEqual(["claude#app", "claude#talk", "claude-2#talk"]);
    for (const handle of ["claude", "claude-2"])
      expect(await nextStart(handle, "talk")).toMatchObject({
        cwd: world.tree("talk"),
        args: ["--resume", facts.conversations[`${handle}#talk`], "--model", "large"],
      });
    expect(await nextStart("claude", "app")).toMatchObject({
      cwd: world.repo,
      args: ["--resume", facts.conversations["claude#app"]],
    });
  });

  test("the queued message reaches its conversation once, and the delivered one never again", async ({
    world,
    facts,
  }) => {
    const states = async () =>
      Object.fromEntries((await world.json("message", "list")).messages.map(({ text, state }) => [text, state]));
    world.script(
      "claude",
      `while printf '\\e]7501;state=idle\\a' && read -r line; do
        printf '\\e]7501;state=working\\a'; echo "$2 $line" >> "$ROOT/heard"
      done`,
    );
    expect(await states()).toEqual({ first: "delivered", second: "queued" });

    await world.json("agents", "resume", "#talk");
    await expect.poll(states).toEqual({ first: "delivered", second: "delivered" });
    await expect.poll(() => world.read("heard")).toContain("second");
    await world.json("server", "stop");
    await world.json("agents", "resume", "#talk");
    // Messages arrive in order, so a repeat would come before this one.
    await world.json("message", "@claude#talk", "third");
    await expect.poll(() => world.read("heard")).toContain("third");

    const id = facts.conversations["claude#talk"];
    expect(world.read("heard")).toBe(`${id} second\n${id} third\n`);
  });

  test("a launch that was stored is taken up again, and not opened a second time", async ({ world }) => {
    await world.json("agents", "resume", "#talk");
    await world.json("agents", "claude,claude", "-w", "talk", "--detach");
    expect(await addresses(world)).toEqual(["claude#talk", "claude-2#talk"]);
  });

  test("the swarm is listed, its winner merged and its trees purged", async ({ world, facts: { task } }) => {
    const candidates = [
      { name: "c1", agent: "claude", state: "failed" },
      { name: "c2", agent: "codex", state: "ready" },
    ];
    expect((await world.json("swarm", "list")).tasks).toMatchObject([
      { task, state: "completed", winner: "c2", candidates },
    ]);

    await world.json("swarm", "merge", task);
    expect(await world.sh("git show main:answer.txt")).toBe("right");
    await world.json("swarm", "purge", task);
    expect((await world.json("swarm", "list")).tasks).toEqual([]);
    expect(await world.sh('git branch; git worktree list; ls "$TREES"')).not.toContain("swarm-");
  });

  test("the pull request's tree is still not trusted with scripts, as your own is", async ({ world }) => {
    world.config("[agents.worktree]\nsync = true");
    world.program("npm", '#!/bin/sh\necho "$*" > "$ROOT/install-in-${PWD##*/}"');
    for (const name of ["pr-1", "unlanded"]) await world.json("agents", "claude", "-w", name, "--detach");

    expect(world.read("install-in-pr-1")).toContain("--ignore-scripts");
    expect(world.read("install-in-unlanded")).not.toContain("--ignore-scripts");
  });

  test("the confined tree is entered confined, with its agent's home and commits", async ({ world, skip }) => {
    const obstacle = await obstacleTo("sandbox");
    if (obstacle) skip(obstacle);
    world.program("gemini", "#!/bin/sh\necho $RIMZ_ISOLATION; cat ~/plan.md; git commit -q --allow-empty -m again\n");

    expect(await world.sh("rimz agents gemini work -p -w confined")).toBe("sandbox\nplan");
    expect(await world.sh("git log -2 --format=%s confined")).toBe("again\nconfined");
  });
});
