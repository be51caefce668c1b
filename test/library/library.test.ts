import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";

/** Runs a module against the built library, in the world's repository. Its `result` comes back; it may print nothing else. */
async function call(world, body) {
  const module = `import * as rimz from "${PROJECT}/dist/lib/index.js"; import fs from "node:fs"; import { execSync as sh } from "node:child_process";
    const request = (agentName) => ({ agentName, baseCwd: "." }); let result; ${body}; console.log(JSON.stringify(result))`;
  const { stdout, stderr } = await world.run(process.execPath, ["--input-type=module", "-e", module]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("it exports only what is promised, and loads no PTY", async ({ world }) => {
  expect(
    await call(
      world,
      "result = [Object.keys(rimz), process.report.getReport().sharedObjects.filter((file) => file.includes('pty'))]",
    ),
  ).toEqual([
    [
      "RimzError",
      "addTask",
      "approveWorktree",
      "cancelTask",
      "checkWorktrees",
      "checkpointWorktree",
      "commentOnWorktree",
      "createWorktreeAllocator",
      "inspectForRelease",
      "landWorktrees",
      "listCheckpoints",
      "listTasks",
      "parkWorktree",
      "parseLayout",
      "readReview",
      "readStatus",
      "recreateWorktree",
      "retryTask",
      "rewindWorktree",
      "sendReview",
      "sweepWorktrees",
      "waitForTasks",
    ],
    [],
  ]);
});

test("the budget holds for calls made at once, and check foresees the refusals", async ({ world }) => {
  const result = await call(
    world,
    `const allocator = rimz.createWorktreeAllocator({ budget: async () => 2 });
     const tries = await Promise.allSettled(["a", "b", "c"].map((name) => allocator.allocate(request(name))));
     const taken = tries.find(({ value }) => value).value.ref.branch;
     result = { codes: tries.map(({ reason }) => reason?.code ?? "ok").sort(), full: await allocator.check(request("d")), leased: await allocator.check(request(taken)) }`,
  );
  expect(result).toMatchObject({
    codes: ["POOL_FULL", "ok", "ok"],
    full: { ok: false, refusals: [{ code: "POOL_FULL" }] },
    leased: { refusals: [{ code: "TREE_KEPT" }] },
  });
});

test("an allocation is safe from sweeps, and its release from losing work", async ({ world }) => {
  const result = await call(
    world,
    `const allocator = rimz.createWorktreeAllocator();
     const tree = await allocator.allocate(request("scout"));
     const swept = await rimz.sweepWorktrees(".");
     fs.writeFileSync(tree.cwd + "/notes", "mine");
     const inspection = await rimz.inspectForRelease(tree.ref, tree);
     const [refused, forced] = [await allocator.release({}, tree), await allocator.release({ force: true }, tree)];
     const gone = !fs.existsSync(tree.cwd);
     await rimz.recreateWorktree(tree.ref);
     result = { swept, inspection, refused, forced, gone }`,
  );
  expect(result).toMatchObject({
    swept: { removed: [], kept: [{ keepReasons: ["leased"] }] },
    inspection: { removable: false, keepReasons: ["dirty"] },
    refused: { released: false, refusal: expect.stringContaining("uncommitted changes") },
    forced: { released: true },
    gone: true,
  });
  expect(world.read(world.tree("scout/notes"))).toBe("mine");
});

test("an agent whose tree was parked goes on from its own commits", async ({ world }) => {
  const result = await call(
    world,
    `const allocator = rimz.createWorktreeAllocator();
     const tree = await allocator.allocate(request("scout"));
     sh("git commit -q --allow-empty -m earlier; git rm -q a.txt; git commit -qm work", { cwd: tree.cwd });
     result = await rimz.parkWorktree(tree.ref, tree);
     await allocator.allocate(request("scout"))`,
  );
  expect([result, await world.sh("git -C $TREES/scout log -1 --format=%s")]).toEqual([{ parked: true }, "work"]);
});

test("trees are checked and landed", async ({ world }) => {
  world.config('[check]\ncommand = "test ! -e bad"');
  await world.sh("for name in good bad; do rimz worktree new $name; commit $TREES/$name $name 1; done");
  const [checks, landing] = await call(
    world,
    'result = [await rimz.checkWorktrees(".", ["good", "bad"]), await rimz.landWorktrees(".", "all")]',
  );
  expect(checks.map(({ state }) => state)).toEqual(["passed", "failed"]);
  expect(landing.trees).toMatchObject([{ outcome: "landed", reclaimed: true }, { outcome: "failed" }]);
  expect([world.exists("app/good"), world.exists("app/bad")]).toEqual([true, false]);
});

test("the status is what the command prints", async ({ world }) => {
  await world.sh("rimz worktree new t; commit $TREES/t x 1");
  const { schemaVersion: _version, ...printed } = await world.json("status");
  const status = await call(world, "result = await rimz.readStatus()");
  expect(status.trees).toMatchObject([{ name: "t", stage: "review", next: printed.trees[0].next }]);
  expect(Object.keys(status)).toEqual(Object.keys(printed));
});

test("it rewinds, comments, approves and lands what is approved", async ({ world }) => {
  await world.sh("rimz worktree new t; rimz worktree new u; commit $TREES/t own good; commit $TREES/u other x");
  const result = await call(
    world,
    `const ref = { gitRoot: ".", worktree: "t" }; await rimz.checkpointWorktree(ref, { label: "good" });
     sh("git reset -q --hard main", { cwd: "${world.tree("t")}" }); await rimz.rewindWorktree(ref);
     await rimz.commentOnWorktree(ref, { path: "own", line: 1, text: "fine" }); await rimz.approveWorktree(ref);
     result = [await rimz.listCheckpoints(ref), await rimz.readReview(ref), await rimz.sendReview(ref).catch(({ code }) => code),
       await rimz.landWorktrees(".", "approved", { noCheck: true })]`,
  );
  expect(result).toMatchObject([
    [{ seen: true }, {}, { label: "good" }],
    { approved: true, comments: [{ quote: "good" }] },
    "NO_LIVE_AGENT",
    { trees: [{ name: "t", outcome: "landed" }] },
  ]);
});
