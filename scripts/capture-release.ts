// Has a build of rimz store one of everything, and keeps that as a fixture for test/upgrade.
// Usage: tsx scripts/capture-release.ts CHECKOUT/dist/js/rimz.js NAME
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { processTable } from "../src/base/process-table/index.ts";
import { snapshot } from "../test/support/snapshot.ts";
import { PROJECT, World } from "../test/support/world.ts";
import { pack } from "../test/upgrade/image.ts";

const [program, release] = process.argv.slice(2);
if (!program || !release) throw new Error("usage: tsx scripts/capture-release.ts CHECKOUT/dist/js/rimz.js NAME");

/** Keeps a transcript as Claude Code does, takes one message, and never ends that turn. */
const BUSY_AGENT = `mkdir -p ~/.claude/projects/app; echo {} > ~/.claude/projects/app/$2.jsonl
echo "$2" > "$ROOT/$RIMZ_HANDLE#$RIMZ_CHANNEL"
printf '\\e]7501;state=idle\\a'; read -r; printf '\\e]7501;state=working\\a'; exec sleep 600`;

const world = await World.create();
const json = async (words: string) => JSON.parse(await world.sh(`rimz --json ${words}`));
const inTree = (name: string, script: string) => world.sh(script, { cwd: world.tree(name) });

async function until(isDone: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 30_000; !(await isDone()); await delay(50))
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${isDone.toString()}`);
}

async function snapshots(...names: string[]) {
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await snapshot(world, world.tree(name))])),
  );
}

async function makeRepository(): Promise<void> {
  world.program("rimz", `#!/bin/sh\nexec '${process.execPath}' '${resolve(program!)}' "$@"\n`);
  await world.sh(`put .env SECRET=1; put cache/model weights
    commit . .worktreeinclude /.env; commit . .worktreelink cache; commit . package-lock.json {}; publish
    git switch -qc release; commit . release.txt 1.0
    git switch -q --detach main; commit . pull.txt stranger; git push -q origin HEAD:refs/pull/1/head; git switch -q main`);
}

/** Returns what each tree held as it went. */
async function makeRestoreRecords() {
  await world.sh("for name in forced swept parked; do rimz worktree new $name; done");
  const work = `commit . work.txt "$(basename "$PWD")"; put a.txt staged; git add a.txt; put a.txt edited; rm b.txt
    put notes/run.sh untracked; chmod 750 notes/run.sh; ln -s run.sh notes/link; put local/data ignored; put .env SECRET=2`;
  await inTree("forced", work);
  await inTree("swept", "commit . swept.txt landed; put local/data ignored; squash swept");
  await inTree("parked", "commit . parked.txt later; put local/data ignored");
  const removed = await snapshots("forced", "swept", "parked");
  await world.sh("rimz worktree remove forced --force; rimz worktree park parked; rimz worktree sweep");

  const { lease } = await json("pool get --holder job-7");
  await world.sh("rimz pool get");
  // A reset leaves a slot's ignored files where they are.
  await inTree("pool-2", `${work}; rm -r local`);
  Object.assign(removed, await snapshots("pool-2"));
  await world.sh("rimz pool return pool-2 --force");
  return { removed, slotLease: lease.id };
}

async function makeTrees() {
  await world.sh(`for name in landed unlanded dirty fix/login leased; do rimz worktree new $name; done
    rimz worktree new adopted --checkout release; rimz worktree new --from-pr 1
    commit "$TREES/landed" landed.txt done; squash landed
    commit "$TREES/unlanded" unlanded.txt work; commit "$TREES/fix-login" login.txt fixed
    put "$TREES/dirty/a.txt" edited; put "$TREES/dirty/new.txt" untracked`);
  world.program(
    "gemini",
    "#!/bin/sh\necho plan > ~/plan.md; echo x > confined.txt; git add .; git commit -qm confined\n",
  );
  await world.sh("rimz agents gemini work -p -w confined --isolation sandbox");
  return { treeLease: (await json("worktree lease leased --ttl 2h --holder ci")).lease.id };
}

async function makeSwarm() {
  world.script("claude", "echo wrong > answer.txt");
  world.script("codex", "echo right > answer.txt");
  return { task: (await json("swarm answer --agents claude,codex --test-cmd 'grep -qx right answer.txt'")).task };
}

async function makeKilledRoom() {
  world.script("claude", BUSY_AGENT);
  await world.sh(`rimz agents claude,claude -w talk --model large --detach; rimz agents claude --detach
    commit "$TREES/talk" talk.txt work`);
  const addresses = ["claude#talk", "claude-2#talk", "claude#app"];
  for (const address of addresses) await world.sh(`rimz pane wait '@${address}' --status idle`);
  await world.sh(`rimz message '@claude#talk' first; rimz pane wait '@claude#talk' --status working
    rimz message '@claude#talk' second`);
  process.kill((await json("server status")).pid, "SIGKILL");
  await until(() => processTable.withVariable(`ROOT=${world.root}`).length === 0);
  return { conversations: Object.fromEntries(addresses.map((address) => [address, world.read(address)?.trim()])) };
}

try {
  await makeRepository();
  const facts = { ...(await makeRestoreRecords()), ...(await makeTrees()), ...(await makeSwarm()) };
  // No rimz runs after this, since it would clear what the killed one left.
  const room = await makeKilledRoom();
  const kept = await snapshots("landed", "unlanded", "dirty", "adopted", "fix-login", "pr-1");
  world.write("facts.json", JSON.stringify({ ...facts, ...room, kept }));
  await world.sh("rm -f {.git,../origin.git}/hooks/*.sample");
  // `git remote set-head` may sign its reflog with the names of this user and this machine, whatever the config says.
  await world.sh(`find .git -path '*/logs/*' -type f \\
    -exec sed -i -E 's/^(\\w+ \\w+) [^<]*<[^>]*>/\\1 Test <test@example.com>/' {} +`);

  const { capturedAt, entries } = pack(world.root, ["app", "app-worktrees", "origin.git", "home", "facts.json"]);
  const lines = entries.map((entry) => JSON.stringify(entry)).join(",\n");
  const fixture = join(PROJECT, "test/fixtures/releases", `${release}.json`);
  writeFileSync(fixture, `{"capturedAt":"${capturedAt}","entries":[\n${lines}\n]}\n`, { flag: "wx" });
} finally {
  await world.dispose();
}
