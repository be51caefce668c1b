import { dial, launch, REPORT } from "../room/support.ts";
import { expect, test } from "../support/test.ts";
import { intercept, onceAt, signalRimz } from "./intercept.ts";

const BRANCHES = "git for-each-ref --format='%(refname:short)' refs/heads";

test("a rename carries the branch, lease, port and stacked trees, and leaves the old name free", async ({ world }) => {
  await world.sh(`rimz worktree new t; rimz worktree lease t; commit $TREES/t work 1; echo edit > $TREES/t/a.txt
    for name in u gone; do rimz worktree new $name --base t; done; rimz worktree remove gone --force`);
  const { path, port, lease, head } = await world.row("t");
  expect(await world.json("worktree", "rename", "t", "t/login")).toMatchObject({ name: "t-login", from: "t", path });
  await world.json("worktree", "rename", "t/login", "login");
  expect(await world.row("login")).toMatchObject({ branch: "login", path, port, lease, head, dirty: true });

  const later = await world.json("worktree", "new", "t");
  expect(later.path).toBe(world.tree("t-2"));
  expect(await world.row("t")).toMatchObject({ lease: null, empty: true });
  expect(later.port).not.toBe(port);
  await world.json("worktree", "restore", "gone");
  for (const name of ["u", "gone"]) expect(await world.row(name)).toMatchObject({ target: "login" });

  await world.sh("rimz worktree remove login t --force; rimz worktree new t; rimz worktree restore login");
  expect(await world.row("login")).toMatchObject({ branch: "login", path: world.tree("login"), head, dirty: true });
});

test("a landing on a tree's branch can be undone after its rename", async ({ world }) => {
  await world.sh(`rimz worktree new t; rimz worktree new u --base t; commit $TREES/u more 1
    rimz land u --no-check --keep --yes; rimz worktree rename t login`);
  expect(await world.json("land", "--undo", "--yes")).toMatchObject({ destination: "login", trees: ["u"] });
});

test("a check on a tree's branch stays current after its rename", async ({ world }) => {
  world.config('[check]\ncommand = "true"');
  await world.sh(`git branch dev; rimz worktree new t --base dev; change $TREES/t b.txt 5 two; git branch -f dev t
    rimz worktree new top --base t; change $TREES/top a.txt 5 one; rimz check top`);
  await world.json("worktree", "rename", "t", "u");
  expect(await world.row("top")).toMatchObject({ target: "u", check: { state: "passed", stale: false } });
});

test("a rename that cannot be whole changes nothing", async ({ world }) => {
  await world.sh(`publish; rimz worktree new t; rimz worktree new u --branch other; git branch taken/deep; rimz pool get
    commit $TREES/u theirs 1; git push -q origin other:remote`);
  const before = await world.sh(BRANCHES);
  const refusals = {
    u: "NAME_TAKEN",
    other: "BRANCH_EXISTS",
    taken: "BRANCH_EXISTS",
    remote: "BRANCH_EXISTS",
    "a b": "INVALID_NAME",
  };
  for (const [name, code] of Object.entries(refusals))
    expect(await world.failure("worktree", "rename", "t", name), name).toMatchObject({ code });
  const [slot] = (await world.json("pool", "status")).slots;
  expect((await world.failure("worktree", "rename", slot.name, "x")).message).toContain("slot");
  await world.sh("git -C $TREES/t bisect start");
  expect((await world.failure("worktree", "rename", "t", "x")).message).toContain("bisect");
  expect(await world.sh(BRANCHES)).toBe(before);
  expect(await world.row("t")).toMatchObject({ branch: "t" });
});

test("a branch that is not the tree's own keeps its name, and a generated one loses its guard", async ({ world }) => {
  world.config("[agents.worktree]\npush-guard = true");
  await world.sh(`publish; git branch old; rimz worktree new --checkout old
    git push -q origin $(git commit-tree -p main -m theirs main^{tree}):refs/pull/7/head; rimz worktree new --from-pr 7`);
  const { branch } = await world.row("pr-7");
  expect(await world.json("worktree", "rename", "pr-7", "review")).toMatchObject({ branch });
  expect(await world.json("worktree", "rename", "old", "mine")).toMatchObject({ branch: "old" });
  const { name, path } = await world.json("worktree", "new");
  await world.json("worktree", "rename", name, "named");
  await world.sh(`git -C ${path} push -q origin HEAD; rimz worktree remove mine; git rev-parse refs/heads/old`);
  expect(world.read("app/.git/config")).not.toContain(name);
  await world.sh("git branch -q --set-upstream-to origin/named named");
  expect((await world.rimz("worktree", "rename", "named", "better")).stdout).toContain("origin keeps the old name");
});

test.for([
  ["before git has begun", "before", ""],
  ["while git has neither ref", "before", "git -C $TREES/../app update-ref -d refs/heads/t;"],
  ["after git has finished", "after", ""],
])("a rename that is killed %s is finished by the next command", async ([, when, damage], { world }) => {
  await world.sh(
    "rimz worktree new t; commit $TREES/t work 1; rimz worktree new u --base t; git config branch.t.description mine",
  );
  const { head } = await world.row("t");
  const rimz = intercept(world, onceAt('*"branch --move"*', `${damage} ${signalRimz("KILL")}; exit 1`), when);
  expect(await rimz(["worktree", "rename", "t", "login"])).toMatchObject({ signal: "SIGKILL" });
  expect(await world.rimz("worktree", "new", "t")).toMatchObject({ exitCode: 0 });
  expect(await world.row("login")).toMatchObject({ branch: "login", head, dirty: false });
  expect(await world.row("u")).toMatchObject({ target: "login" });
  expect(await world.sh("git config branch.login.description")).toBe("mine");
});

/** Works until $ROOT/free exists, then runs each line that it is sent. */
const BUSY = `${REPORT}report working; until [ -e "$ROOT/free" ]; do sleep 0.05; done; report idle
while read -r line; do eval "$line"; done`;

test("running agents move to the new channel with their messages, and their tree is reclaimed", async ({ world }) => {
  world.script("claude", BUSY);
  const room = await launch(world, "claude,codex", "-w", "t");
  await world.json("message", "@claude#t", "rimz message @codex#t from-$RIMZ_CHANNEL");
  await world.json("agents", "term", "--detach");
  expect(await world.failure("worktree", "rename", "t", "app")).toMatchObject({ code: "NAME_TAKEN" });
  await world.json("worktree", "rename", "t", "login");
  expect((await world.row("login")).holders.map(({ label }) => label).sort()).toEqual([
    "@claude#login",
    "@codex#login",
  ]);

  await world.json("agents", "codex", "-w", "t");
  world.write("free", "");
  await room.shows("@codex#login", "from-t");
  expect((await world.json("message", "list")).messages.map(({ from }) => from)).toContain("@claude#login");
  expect(await room.capture("@codex#t")).not.toContain("from-t");
  expect((await world.json("agents", "claude,codex", "-w", "login")).panes.map(({ opened }) => opened)).toEqual([
    false,
    false,
  ]);
  await world.json("pane", "restart", "@codex#login");
  await expect
    .poll(() => world.started("codex").env)
    .toMatchObject({ RIMZ_CHANNEL: "login", RIMZ_WORKTREE_NAME: "login" });

  await world.json("pane", "close", "@all#login");
  expect(world.exists(world.tree("t"))).toBe(false);
  expect(await world.sh(BRANCHES)).toBe("main\nt");
});

test.for([
  ["runs", "rimz worktree rename t login; rimz server stop"],
  ["is stopped", "rimz server stop; rimz worktree rename t login"],
])(
  "a tree that is renamed while its room %s is resumed, and a later one inherits nothing",
  async ([, steps], { world }) => {
    world.script("claude", BUSY);
    (await launch(world, "claude,term", "-w", "t")).close();
    await world.sh(`rimz pane close @term; rimz message @claude 'echo "heard in $PWD."'; ${steps}; touch $ROOT/free`);
    expect(await world.failure("agents", "claude", "-w", "t", "--resume")).toMatchObject({ code: "NOT_FOUND" });
    await world.sh("rimz agents claude -w t; rimz agents resume");
    const room = await dial(world);
    await room.shows("@claude#login", `heard in ${world.tree("t")}.`);
    expect((await room.panes()).map(({ handle, channel }) => `${handle}#${channel}`)).toEqual([
      "claude#t",
      "claude#login",
    ]);
    expect(await room.capture("@claude#t")).not.toContain("heard");
  },
);
