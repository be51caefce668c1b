import { attach } from "../room/support.ts";
import { testIn } from "../sandbox/confined.ts";
import { expect } from "../support/test.ts";
import { shows } from "./panes.ts";

/** Keeps a transcript as Claude Code does, and says how it was started and whether it could write outside its tree. */
const agent = (outside) => `#!/bin/sh
mkdir -p ~/.claude/projects/t; touch ~/.claude/projects/t/"$2".jsonl
touch '${outside}' 2> /dev/null
echo "started with $1 $2 end"; exec cat`;

testIn("sandbox")("a confined agent stays confined when it is resumed or restarted", async ({ world }) => {
  const outside = `${world.repo}/escaped`;
  world.program("claude", agent(outside));
  // The user's own transcripts are not where a confined agent's are looked for.
  world.write("home/.claude/projects/other/unrelated.jsonl", "");
  await world.json("agents", "claude", "-w", "t", "--isolation", "sandbox");
  await shows(world, "@claude", " end");
  const [, id] = /--session-id (\S+)/.exec((await world.rimz("pane", "capture", "@claude")).stdout);

  await world.json("agents", "restart", "@claude");
  await shows(world, "@claude", `--resume ${id}`);
  await world.json("server", "stop");
  await world.json("agents", "resume");
  await shows(world, "@claude", `--resume ${id}`);
  expect(world.exists(outside)).toBe(false);
});

testIn("sandbox")("the shells that the user opened in a confined tree come back confined", async ({ world }) => {
  const outside = `${world.repo}/escaped`;
  await world.json("agents", "term", "-w", "t", "--isolation", "sandbox");
  const client = await attach(world);
  for (const key of "|c") client.command(key);
  await expect.poll(client.panes).toHaveLength(3);
  await world.json("server", "stop");
  await world.json("agents", "resume");
  for (const address of ["@term-2", "@term-3"]) {
    await world.json("pane", "send", address, `touch '${outside}'; echo "tried in $PWD."`, "--enter");
    await shows(world, address, `tried in ${world.tree("t")}.`);
  }
  expect(world.exists(outside)).toBe(false);
  await world.sh(`cd "$TREES/t"; touch '${outside}'`);
  expect(world.exists(outside)).toBe(true);
});
