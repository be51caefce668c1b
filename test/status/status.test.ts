import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { basename } from "node:path";
import stringWidth from "string-width";
import { expect, test } from "../support/test.ts";

const reporting = (state) => `printf '\\033]7501;state=${state}\\033\\\\'; echo ${state}-agent; exec cat`;
const stages = ({ trees }) => trees.map(({ repo, name, stage }) => `${basename(repo)}/${name}:${stage}`);
const SECOND = `git init -q $ROOT/api; commit $ROOT/api a 1`;

test("stages, sizes, checks and ports, in order and with no room started", async ({ world }) => {
  world.config('[check]\ncommand = "test ! -e bad"');
  await world.sh(`for name in fresh done clash broken good edited; do rimz worktree new $name; done
    commit $TREES/done x 1; squash done
    change $TREES/clash a.txt 5 mine; change . a.txt 5 theirs
    commit $TREES/broken bad 1; commit $TREES/good y 1; rimz check broken good || true
    put $TREES/edited/new.txt one; echo 31 >> $TREES/edited/b.txt`);
  const { port } = await world.row("good");
  const server = createServer().listen(port + 1, "127.0.0.1");
  // Another world's tree has the same ports, and may be listening already.
  await once(server, "listening").catch(() => {});
  const report = await world.json("status");
  server.close();

  const order = ["clash:conflict", "broken:failed", "edited:review", "good:review", "done:landed", "fresh:empty"];
  expect(stages(report)).toEqual(order.map((one) => `app/${one}`));
  const [, broken, edited, good, done] = report.trees;
  expect(broken).toMatchObject({ host: null, repo: world.repo, check: { state: "failed", stale: false }, pr: null });
  expect(edited).toMatchObject({ dirty: true, change: { files: 2, added: 2, deleted: 0 } });
  expect(good).toMatchObject({ change: { files: 1, added: 1 }, next: `rimz land good --root ${world.repo}` });
  expect([port, port + 1]).toContain(good.port);
  expect((await world.json("server", "status")).running).toBe(false);

  await world.sh(`cd /; ${done.next}; commit $TREES/broken more 1`);
  expect(stages(await world.json("status"))).toEqual(expect.arrayContaining(["app/broken:review"]));
  expect(world.exists(world.tree("done"))).toBe(false);
});

test("uncommitted work conflicts with what others have landed, and not with its own", async ({ world }) => {
  await world.sh(`for name in clash beside again added; do rimz worktree new $name; done
    change $TREES/again b.txt 5 first; squash again; commit $TREES/clash x 1; change . a.txt 5 theirs; commit . new/file 1
    rewrite() { awk -v n=$2 '{ print NR == n ? "mine" : $0 }' $1 > $ROOT/edited; cp $ROOT/edited $1; }
    rewrite $TREES/clash/a.txt 5; rewrite $TREES/beside/a.txt 25; rewrite $TREES/again/b.txt 5; put $TREES/added/new/file 2`);
  const objects = () => world.sh("git count-objects");
  const order = ["app/added:conflict", "app/clash:conflict", "app/again:review", "app/beside:review"];
  expect(stages(await world.json("status"))).toEqual(order);
  const before = await objects();
  await world.sh("echo more >> $TREES/clash/a.txt; rimz status");
  expect(await objects()).toBe(before);
});

test("agents in rooms, outside trees and headless, and what does not answer", async ({ world }) => {
  world.script("claude", reporting("working"));
  world.script("codex", reporting("blocked"));
  world.script("gemini", "exec sleep 600");
  await world.sh(`${SECOND}; mkdir $ROOT/notes; git init -q $ROOT/old; commit $ROOT/old a 1; rimz worktree new u --root $ROOT/old
    rimz agents codex $'\\n add the \\e[31mendpoint\\r\\nthe secret is here' -w asks --detach --root $ROOT/api
    rimz agents claude --detach --root $ROOT/notes
    rimz agents gemini -p tidy -w solo > /dev/null 2>&1 &
    rimz agents gemini -p explain > /dev/null 2>&1 &
    rm -rf $ROOT/old`);
  let report;
  const look = async () => ((report = await world.json("status")), [...stages(report), report.outside.length]);
  await expect.poll(look).toEqual(["api/asks:blocked", "app/solo:working", 2]);
  const [asks, solo] = report.trees;
  expect(asks).toMatchObject({ prompt: "add the \x1b[31mendpoint", agents: [{ handle: "codex", status: "blocked" }] });
  expect(Date.parse(asks.agents[0].since)).toBeGreaterThan(
    Date.parse((await world.json("worktree", "list", "--root", asks.repo)).worktrees[0].createdAt),
  );
  expect(solo).toMatchObject({ prompt: "tidy", agents: [{ handle: "gemini", status: "working", address: null }] });
  expect(report.outside.map(({ repo, stage, prompt }) => [basename(repo), stage, prompt])).toEqual([
    ["app", "working", "explain"],
    ["notes", "working", null],
  ]);
  expect(report.unreachable).toEqual([
    { host: null, repo: `${world.root}/old`, reason: expect.stringContaining("gc") },
  ]);
  expect((await world.rimz("status")).stdout).toContain("add the ␛[31mendpoint");

  const { pid } = await world.json("server", "status", "--root", asks.repo);
  process.kill(pid, "SIGSTOP");
  await world.sh("rm .git/HEAD; mkfifo .git/HEAD");
  const frozen = JSON.parse(await world.sh("cd /; rimz status --json"));
  expect(frozen.trees).toMatchObject([{ name: "asks", agents: [{ handle: "codex", status: "unknown" }] }]);
  expect(frozen.unreachable).toEqual(
    expect.arrayContaining([
      { host: null, repo: asks.repo, reason: "its room does not answer" },
      { host: null, repo: world.repo, reason: "git does not answer there" },
    ]),
  );
});

test("a prompt is private, comes back with its tree, and is not the next tree's", async ({ world }) => {
  world.script("claude", "echo x > x.txt");
  const prompts = async () => (await world.json("status")).trees.map(({ prompt }) => prompt);
  await world.sh(
    `rimz agents claude -p $'first line\\nsecond line' -w t; rimz worktree remove t --force; rimz worktree new t`,
  );
  expect(await prompts()).toEqual([null]);
  await world.sh(`rimz worktree remove t; rimz worktree restore "$(ls .git/rimz/removed | head -n 1)"`);
  expect(await prompts()).toEqual(["first line"]);
  expect(statSync(`${world.repo}/.git/worktrees/t/rimz-prompt.json`).mode & 0o777).toBe(0o600);
  expect(world.read("app/.git/worktrees/t/rimz-prompt.json")).not.toContain("second");
});

test("it fits 80 columns, and the live list attaches and lands", async ({ world }) => {
  world.config('[check]\ncommand = "true"');
  world.script("claude", reporting("working"));
  world.script("codex", `read -r line; ${reporting("blocked")}`);
  await world.sh(`${SECOND}; rimz worktree new done; commit $TREES/done x 1
    rimz agents claude "${"修正 a long prompt ".repeat(9)}" -w a-tree-with-quite-a-long-name --detach --root $ROOT/api
    rimz agents codex -w asks --detach --root $ROOT/api`);
  const window = await world.window("rimz status; echo status-$?", { columns: 80, rows: 24 });
  await window.sees("status-0");
  const unwrapped = (await window.tmux("capture-pane", "-p", "-J"))
    .split("\n")
    .filter((line) => !line.includes("next:"));
  expect(Math.max(...unwrapped.map((line) => stringWidth(line.trimEnd())))).toBeLessThanOrEqual(80);
  await window.sees(/working .*claude.*修正.*…/);

  await window.type("rimz status --watch; echo watch-$?");
  await window.sees(/› review +done/);
  await world.sh("rimz pane send '@codex#asks' go --enter --root $ROOT/api");
  await window.sees(/› blocked +api\/asks/);
  await window.press("Enter");
  await window.sees("blocked-agent");
  await window.press("C-Space", "d");
  await window.sees("q quit");
  await window.press("Down", "l");
  await window.sees("[y/N]");
  await window.type("y");
  await window.sees("Press Enter");
  expect(world.exists("app/x")).toBe(true);
  await window.press("Enter");
  await window.sees(" 2 trees");
  await window.press("q");
  await window.sees("watch-0");
});
