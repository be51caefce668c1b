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

testIn("sandbox")(
  "a confined command that has died runs again confined, and its commits come out",
  async ({ world }) => {
    const outside = `${world.repo}/escaped`;
    world.program(
      "serve",
      `#!/bin/sh\ntouch '${outside}'; git commit -q --allow-empty -m run; echo "run $(git rev-list --count main..)"; read -r code; exit $code`,
    );
    world.config('[agents.commands]\ndev = "serve"');
    await world.json("agents", "term,dev", "-w", "t", "--isolation", "sandbox");
    const dev = async () => (await world.json("pane", "list")).panes.find(({ handle }) => handle === "dev");
    await shows(world, "@dev", "run 1");
    await world.json("pane", "send", "@dev", "3", "--enter");
    await expect.poll(dev).toMatchObject({ exitCode: 3 });
    await world.json("pane", "restart", "@dev");
    await shows(world, "@dev", "run 2");
    await world.json("pane", "send", "@dev", "\x03");
    await expect.poll(dev).toMatchObject({ reason: "interrupted" });
    await world.json("pane", "send", "@dev", "--enter");
    await shows(world, "@dev", "run 3");
    await expect.poll(() => world.sh("git rev-list --count main..t")).toBe("3");
    expect(world.exists(outside)).toBe(false);
  },
);
