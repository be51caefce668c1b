import { findProgram } from "../../src/base/files.ts";
import { expect, test } from "../support/test.ts";

const SHELLS = {
  bash: ["bash --norc", `PS1='% '; eval "$(rimz completion bash)"`],
  zsh: ["zsh -f", `PS1='%% '; eval "$(rimz completion zsh)"`],
  fish: [
    "fish --no-config",
    "function fish_prompt; echo '% '; end; set -g fish_autosuggestion_enabled 0; rimz completion fish | source",
  ],
};

/** What is typed before Tab, and what the command is then given. */
const CASES = [
  ["workt", "worktree"],
  ["worktree rm feat-b log", "worktree rm feat-b login"],
  ["teams fo", "teams forge"],
  ["agents claude,gem", "agents claude,gemini"],
  ["agents claude --det", "agents claude --detach"],
  ["agents claude -w lo", "agents claude -w login"],
  ["agents claude --isolation=sa", "agents claude --isolation=sandbox"],
  ["message @cod", "message @codex#login"],
  ["message @all#f", "message @all#feat-b"],
  ["worktree new --base od", "worktree new --base odd;$(name)"],
  ["message --file a.t", "message --file a.txt"],
];

for (const [shell, [start, install]] of Object.entries(SHELLS)) {
  test.skipIf(!findProgram(shell))(`Tab completes in ${shell}`, async ({ world }) => {
    await world.sh(
      `git branch 'odd;$(name)'; rimz agents codex -w login --detach; rimz agents claude -w feat-b --detach`,
    );
    const window = await world.window(`exec ${start}`);
    await window.type(`${install}; touch installed`);
    await expect.poll(() => world.exists("app/installed")).toBe(true);
    // From here on only completion reaches the real rimz, and any other call is written down.
    world.program(
      "rimz",
      world.read("bin/rimz").replace("\n", `\n[ "$1" = __complete ] || { echo "$*" > "$ROOT/ran"; exit; }\n`),
    );
    for (const [typed, expected] of CASES) {
      await window.tmux("send-keys", "-l", `rimz ${typed}`);
      await window.press("Tab", "Enter");
      await expect.poll(() => world.read("ran"), { message: typed }).toBe(`${expected}\n`);
    }
  });
}

test("completion is quiet where it has nothing to offer, and starts no room", async ({ world }) => {
  const offered = async (...words) => {
    const { exitCode, stdout, stderr } = await world.rimz("__complete", "zsh", "--", ...words);
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
    return stdout
      .split("\n")
      .slice(1)
      .map((line) => line.split("\t")[0]);
  };
  world.config("[broken");
  expect(await offered("")).not.toContain("__complete");
  expect(await offered("config", "set", "pool.")).toEqual(["pool.max-trees"]);
  expect(await offered("agents", "claude-p")).toEqual(["claude-plan"]);
  expect(await offered("message", "")).toEqual(["list"]);
  expect(await offered("no-such-command", "")).toEqual([]);
  expect((await world.json("server", "status")).running).toBe(false);
  await world.sh("rm -rf .git");
  expect(await offered("worktree", "cd", "")).toEqual([]);
  expect((await world.failure("completion", "csh")).code).toBe("USAGE");
});

test("completion gives up on a frozen room", async ({ world }) => {
  await world.json("agents", "claude", "--detach");
  const { pid } = await world.json("server", "status");
  process.kill(pid, "SIGSTOP");
  // Well below the half minute that other commands wait.
  const answer = await world.run("rimz", ["__complete", "zsh", "--", "message", "@"], { timeout: 20_000 });
  process.kill(pid, "SIGCONT");
  expect(answer).toMatchObject({ exitCode: 0, stdout: "words", stderr: "" });
});
