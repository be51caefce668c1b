import { REPORT } from "../../room/support.ts";
import { expect, test } from "../../support/test.ts";
import { recordStarts, shows } from "../panes.ts";

test("a restart gives the prompt again, until the agent has a conversation", async ({ world }) => {
  const nextStart = recordStarts(world);
  const restart = async (handle) => world.json("agents", "restart", `@${handle}`).then(() => nextStart(handle));
  await world.sh("mkdir ~/.claude ~/.codex");
  await world.json("agents", "claude,codex", "paint the barn", "-w", "t");
  await Promise.all([nextStart("claude"), nextStart("codex")]);

  expect((await restart("codex")).args.join()).not.toContain("barn");
  const again = await restart("claude");
  expect(again.args.slice(-2)).toEqual(["--", "paint the barn"]);
  expect(await world.sh("grep -rl barn ~/.rimz || true")).toBe("");

  world.write(`home/.claude/projects/t/${again.after("--session-id")}.jsonl`, "{}");
  const resumed = await restart("claude");
  expect(resumed.after("--resume")).toBe(again.after("--session-id"));
  expect(resumed.args.join()).not.toContain("barn");
});

test("a prompt that was worked on is never given again, though its transcript is gone", async ({ world }) => {
  world.script("claude", `${REPORT} report working; report done; echo "run with \${*: -1}"; exec cat`);
  await world.sh("mkdir ~/.claude");
  await world.json("agents", "claude", "paint the barn", "-w", "t");
  await shows(world, "@claude", "run with paint the barn");
  await world.json("agents", "restart", "@claude");
  await shows(world, "@claude", 'run with {"hooks"');
});
