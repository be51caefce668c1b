import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { Pty, stdioWithoutPanes } from "../../src/terminal/device/pty.ts";

function run(script, env = {}) {
  let output = "";
  let pty;
  const exit = new Promise((onExit) => {
    const onData = (bytes) => (output += Buffer.from(bytes).toString("latin1"));
    const options = { cwd: tmpdir(), env: { PATH: process.env.PATH, ...env }, cols: 80, rows: 24 };
    pty = new Pty({ argv: ["sh", "-c", script], ...options, onData, onExit });
  });
  onTestFinished(() => pty.close());
  const shows = (text) => expect.poll(() => output).toContain(text);
  return { pty, exit, output: () => output, shows };
}

test("no output is lost at exit", async () => {
  const runs = Array.from({ length: 30 }, () => run("exec head -c 100000 /dev/zero"));
  const results = await Promise.all(runs.map(async ({ exit, output }) => [await exit, output().length]));
  expect(results).toEqual(runs.map(() => [0, 100_000]));
});

test("a flood arrives whole while another pane is typed in", async () => {
  const typist = run("exec cat");
  const typing = setInterval(() => typist.pty.write("x\x7f"), 5);
  onTestFinished(() => clearInterval(typing));
  const { exit, output } = run("seq 50000");
  await exit;
  expect(output()).toBe(Array.from({ length: 50_000 }, (_, index) => `${index + 1}\r\n`).join(""));
});

test.each([
  ["exit 7", 7],
  ["kill -TERM $$", 143],
  ["exec <&- >&- 2>&-; sleep 0.1; exit 3", 3],
  ["trap '' HUP; yes & exit 4", 4],
])("`%s` ends with %i", async (script, code) => {
  expect(await run(script).exit).toBe(code);
});

test("the program learns its size and its terminal, and nothing of the outer one", async () => {
  const { pty, exit, output, shows } = run('stty size; read _; stty size; echo "$TERM $COLORTERM $TMUX$KEPT"', {
    TERM: "screen",
    TMUX: "outer",
    KEPT: "kept",
  });
  await shows("24 80");
  pty.resize(0, 30);
  pty.write("\r");
  await exit;
  expect(output()).toContain("30 1\r\nxterm-256color truecolor kept");
});

test("backspace in a cooked line erases a whole UTF-8 character", async () => {
  const { pty, shows } = run('read line; echo "<$line>"');
  pty.write("a日\x7f\r");
  await shows("<a>");
  expect(pty.queuedBytes).toBe(0);
});

test("megabytes reach a slow reader byte for byte", async () => {
  const bytes = randomBytes(3_000_000);
  const { pty, exit, output, shows } = run(
    `stty raw -echo; echo ready; sleep 0.2; head -c ${bytes.length} | git hash-object --stdin`,
  );
  await shows("ready");
  for (let at = 0; at < bytes.length; at += 7000) pty.write(bytes.subarray(at, at + 7000));
  await pty.drained();
  await exit;
  expect(output()).toContain(createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex"));
});

test("input for a program that never reads is bounded, and its replies more tightly", async () => {
  const { pty, exit, shows } = run("stty raw -echo; echo ready; exec sleep 600");
  await shows("ready");
  for (let count = 0; count < 100_000; count++) pty.reply("\x1b[1;1R");
  expect(pty.queuedBytes).toBeLessThan(70_000);
  const outcomes = Array.from({ length: 70 }, () => pty.write(Buffer.alloc(1 << 20)));
  expect([outcomes[0], outcomes.at(-1)]).toEqual(["accepted", "refused"]);

  const drained = pty.drained();
  pty.close();
  await drained;
  expect(await exit).toBe(129);
});

test("after the exit, every call is harmless and no descriptor is left", async () => {
  const before = readdirSync("/dev/fd").length;
  const { pty, exit } = run("true");
  await exit;
  pty.resize(10, 10);
  expect(pty.write("x")).toBe("refused");
  await expect.poll(() => readdirSync("/dev/fd").length).toBeLessThanOrEqual(before);
});

test("neither another pane nor a helper keeps a closed pane from being hung up", async () => {
  const first = run("echo ready; exec sleep 600");
  await first.shows("ready");
  await run("echo ready; exec sleep 600").shows("ready");
  const helper = spawn("sleep", ["600"], { stdio: stdioWithoutPanes(["ignore", "ignore", "ignore"]) });
  onTestFinished(() => void helper.kill());
  await once(helper, "spawn");
  first.pty.close();
  expect(await first.exit).toBe(129);
});
