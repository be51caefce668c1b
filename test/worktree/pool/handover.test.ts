// What one job in a slot passes to the next: build output, and neither its settings nor outdated dependencies.
import { testIn } from "../../sandbox/confined.ts";
import { expect, test } from "../../support/test.ts";

const job = (world, script, ...flags) => world.run("rimz", ["run", ...flags, "--", "sh", "-ec", script]);
const outputOf = async (...args) => (await job(...args)).stdout;

/** Returns how often the hook has run. */
function hook(world, script) {
  world.config(`[agents.worktree.hooks]\ncreated = '''echo >> "$ROOT/runs"; ${script}'''`);
  return () => world.read("runs").length;
}

const INSTALL = "mkdir -p node_modules; cat package-lock.json api/poetry.lock > node_modules/from";
const LOCKED = "commit . package-lock.json v1; commit . api/poetry.lock p1";

test("env files and what the seed patterns match are saved and reset, and build output stays", async ({ world }) => {
  await world.sh(
    "commit . .gitignore $'.env*\\n*.env\\nlocal/\\nnode_modules/'; commit . .worktreeinclude 'local/*.pem'",
  );
  const settings = [".env.local", ".envrc", "api/.env", "api/prod.env", "local/job.pem"];
  const output = ["local/built", "node_modules/dep/.env"];
  const all = [...settings, ...output].join(" ");
  await job(world, `mkdir -p api local node_modules/dep; echo mine | tee ${all}`);

  expect((await outputOf(world, `ls ${all}`)).split("\n")).toEqual(output);
  await world.json("worktree", "restore", "pool-1", "--as", "back");
  for (const path of settings) expect(world.read(world.tree("back", path))).toBe("mine\n");
});

test("a slot that was never returned is reset when it is handed out", async ({ world }) => {
  await world.sh('put "$(rimz pool get --ttl 1ms)/.env.local" mine');
  expect(await outputOf(world, 'echo "$RIMZ_WORKTREE_NAME" .env*')).toBe("pool-1 .env*");
});

test("a seed or a link that is no longer listed goes, and a link that a job replaced comes back", async ({ world }) => {
  await world.sh(`put local/key x; put cache/a x; put models/a x; commit . .worktreeinclude local/key
    commit . .worktreelink $'cache\\nmodels'`);
  await job(world, "test -f local/key; rm cache; mkdir cache; touch cache/mine");
  await world.sh("commit . .worktreeinclude ''; commit . .worktreelink cache");
  expect(await outputOf(world, "ls -d cache/* local/key models")).toBe("cache/a");
  expect(JSON.parse(world.read("app/.git/worktrees/pool-1/rimz-seeds.json")).links).toEqual(["cache"]);
});

test("the hook's env files stay while they are untouched, and are otherwise made again", async ({ world }) => {
  await world.sh("put .env one; commit . .worktreeinclude .env");
  const runs = hook(world, "echo port >> .env; echo db >> .env.local");
  const settings = () => outputOf(world, "cat .env .env.local");
  expect([await settings(), await settings(), runs()]).toEqual(["one\nport\ndb", "one\nport\ndb", 1]);
  expect((await world.json("worktree", "restore")).restorable).toEqual([]);

  await job(world, "echo production > .env.local");
  expect([await settings(), runs()]).toEqual(["one\nport\ndb", 2]);
  await world.sh("put .env two");
  expect([await settings(), runs()]).toEqual(["two\nport\ndb", 3]);
});

test("the hook runs again for a new lockfile at any depth, and for no other change", async ({ world }) => {
  await world.sh(LOCKED);
  const runs = hook(world, INSTALL);
  const installed = (...flags) => outputOf(world, "cat node_modules/from node_modules/warm", ...flags);
  await job(world, "echo warm > node_modules/warm");
  await world.sh("change . a.txt 1 newer; commit . src/file-lock.ts x");
  expect([await installed(), runs()]).toEqual(["v1\np1\nwarm", 1]);

  await world.sh("git branch old; commit . api/poetry.lock p2");
  expect([await installed(), runs()]).toEqual(["v1\np2\nwarm", 2]);
  expect([await installed("--base", "old"), await installed("--base", "old"), runs()]).toEqual([
    "v1\np1\nwarm",
    "v1\np1\nwarm",
    3,
  ]);
});

test.for([
  ["undid its edit", "git checkout -q package-lock.json"],
  ["was returned by force", "true"],
  ["committed it and was returned by force", "git commit -qam bump"],
])("a slot is prepared again after a job that installed from its own lockfile and %s", async ([, end], { world }) => {
  await world.sh(LOCKED);
  hook(world, INSTALL);
  await job(world, `echo mine > package-lock.json; ${INSTALL}; ${end}`);
  await world.json("pool", "return", "pool-1", "--force");
  expect(await outputOf(world, "echo $RIMZ_WORKTREE_NAME; cat node_modules/from")).toBe("pool-1\nv1\np1");
});

test("sync too installs again after such a job", async ({ world }) => {
  await world.sh(LOCKED);
  world.config("[agents.worktree]\nsync = true");
  world.program("npm", `#!/bin/sh\n${INSTALL}`);
  await job(world, "echo mine > package-lock.json; npm ci; git checkout -q package-lock.json");
  expect(await outputOf(world, "cat node_modules/from")).toBe("v1\np1");
});

test("a preparation that fails hands out nothing, costs one slot, and does not count", async ({ world }) => {
  await world.sh(LOCKED);
  hook(world, `test ! -e "$ROOT/offline" && { ${INSTALL}; }`);
  await world.sh(
    'rimz pool get; rimz pool get; rimz pool return --all; commit . package-lock.json v2; touch "$ROOT/offline"',
  );
  expect((await world.failure("pool", "get")).code).toBe("HOOK_FAILED");
  expect((await world.json("pool", "status")).slots).toMatchObject([{ name: "pool-2", status: "available" }]);
  await world.sh('rm "$ROOT/offline"');
  expect(await outputOf(world, "cat node_modules/from")).toBe("v2\np1");
});

test("a hook that cannot run twice gets a new slot", async ({ world }) => {
  await world.sh(LOCKED);
  hook(world, `mkdir node_modules && { ${INSTALL}; }`);
  await world.sh("rimz run -- true; commit . package-lock.json v2");
  expect(await outputOf(world, "echo $RIMZ_WORKTREE_NAME; cat node_modules/from")).toBe("pool-1\nv2\np1");
});

test("with nothing to install again, only what came from the changed lockfile goes", async ({ world }) => {
  await world.sh("commit . web/yarn.lock 1; commit . yarn.lock 1");
  await job(world, "mkdir node_modules web/node_modules; touch node_modules/dep web/node_modules/dep");
  await world.sh("commit . web/yarn.lock 2");
  expect(await outputOf(world, "find . -name dep")).toBe("./node_modules/dep");
});

testIn("sandbox")("a confined slot is prepared again in isolation", async ({ world }) => {
  await world.sh(LOCKED);
  const note = (name) => `mkdir -p node_modules; echo "${name} \${RIMZ_ISOLATION:-host}" >> node_modules/log`;
  world.program("npm", `#!/bin/sh\n${note("npm")}`);
  world.program("claude", "#!/bin/sh\ncat node_modules/log; : > node_modules/log");
  world.config(`[agents.worktree]\nsync = true\nhooks.created = '''${note("hook")}'''`);
  const confined = () => world.sh("rimz agents claude go -p --pool --isolation sandbox");
  expect(await confined()).toMatch(/^npm \w+\nhook \w+$/);
  expect(await confined()).toBe("");
  await world.sh("commit . package-lock.json v2");
  expect(await confined()).toBe("npm sandbox\nhook sandbox");
});
