import { execa } from "execa";
import { findProgram } from "../../src/base/files.ts";
import { farLine } from "../../src/base/ssh.ts";
import { expect, test } from "../support/test.ts";
import { startHosts } from "./sshd.ts";

const WORDS = [
  `it's "$(touch ran)"; ok`,
  "back\\'; touch ran; \\",
  "two\nlines",
  "",
  "=ls",
  "~",
  "*",
  "a!b",
  "é\t`id`",
];

test.for(["sh", "zsh", "fish"])("%s reads a line for the far side back as its words", async (shell, { skip }) => {
  if (!findProgram(shell)) skip(`needs ${shell}`);
  const { stdout } = await execa(shell, [
    ...({ zsh: ["-f"], fish: ["--no-config"] }[shell] ?? []),
    "-c",
    farLine(["printf", "%s\\0", ...WORDS]),
  ]);
  expect(stdout.split("\0").slice(0, -1)).toEqual(WORDS);
});

test("commands and status reach a real sshd, and a silent host is named", async ({ world }) => {
  using _hosts = await startHosts(world);
  const far = ["--host", "box", "--root", "~/far"];
  await world.sh(`git init -q $ROOT/far-home/far; commit $ROOT/far-home/far a 1; rimz worktree new near`);
  await world.json("agents", "claude", WORDS[0], "-w", "t", "--detach", ...far, "--", ...WORDS);
  await expect.poll(() => world.started("claude")?.args).toEqual(expect.arrayContaining(WORDS));
  const missed = await world.rimz("worktree", "path", "nothing", ...far);
  expect(missed).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("`rimz --host box --root /") });
  expect((await world.rimz("run", "-w", "t", ...far, "--", "env")).stdout).not.toContain("box");

  // The far side names this one too, and must not follow that.
  world.write("far-home/.rimz/config.toml", '[remote]\nhosts = ["box"]');
  world.config('[remote]\nhosts = ["box", "mute"]');
  let report;
  await expect.poll(async () => (report = await world.json("status")).trees.length).toBe(2);
  const there = report.trees.find(({ host }) => host === "box");
  expect(there).toMatchObject({ name: "t", prompt: WORDS[0], next: expect.stringMatching(/ --host box$/) });
  expect(report.unreachable).toEqual([{ host: "mute", repo: null, reason: "it does not answer" }]);

  const window = await world.window("rimz status --watch");
  const { row } = await window.sees("box:far/t");
  await window.press(String(row - 2), "Enter");
  await window.sees("claude is ready");
});

test("a host that falls silent after the login is named, and a busy one is waited for", async ({ world }) => {
  const answer = JSON.stringify({
    trees: [],
    outside: [],
    unreachable: [{ host: null, repo: "/old", reason: "gone" }],
  });
  world.program(
    "ssh",
    `#!/bin/bash
    echo rimz-status-follows
    case "\${*: -2:1}" in
      stuck) exec sleep 600;;
      busy) for beat in $(seq 20); do echo; sleep 0.1; done; echo '${answer}';;
      bare) exit 127;;
      *) echo '{}';;
    esac`,
  );
  world.config('[remote]\nhosts = ["stuck", "busy", "bare", "other"]');
  expect((await world.json("status")).unreachable).toEqual([
    { host: "stuck", repo: null, reason: "rimz does not answer there" },
    { host: "busy", repo: "/old", reason: "gone" },
    { host: "bare", repo: null, reason: expect.stringContaining("finds rimz on the PATH") },
    { host: "other", repo: null, reason: expect.stringContaining("install the same rimz") },
  ]);
});

test("hosts come only from the user, and are never ssh's options", async ({ world }) => {
  world.program("ssh", '#!/bin/sh\ntouch "$ROOT/ssh-ran"\n');
  world.write("app/.rimz.toml", '[remote]\nhosts = ["box"]');
  expect((await world.rimz("trust", "--yes")).stderr).toContain("remote.hosts is ignored");
  expect((await world.json("status")).unreachable).toEqual([]);
  for (const flag of ["--host", "--host=-v", "--host=a b"])
    expect((await world.failure("status", flag)).code).toBe("USAGE");
  expect((await world.failure("config", "set", "remote.hosts", '["-v"]')).exitCode).toBe(2);
  expect(world.exists("ssh-ran")).toBe(false);
});
