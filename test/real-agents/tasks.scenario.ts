import { CLIS } from "./clis.ts";
import { expect, test } from "./stage.ts";

test.for(Object.keys(CLIS))(
  "%s edits in a task, and continues after a failed check",
  async (kind, { world, stage }) => {
    stage.cast([kind]);
    world.config(`check.command = "test -e two.txt || { echo one is too few; false; }"`);
    stage.model.on("write one", CLIS[kind].write(world.tree("t"), "one.txt"), { text: "I wrote the first." });
    stage.model.on("one is too few", CLIS[kind].write(world.tree("t"), "two.txt"));
    const { id } = await world.json("task", "add", "write one", "--agent", kind, "-w", "t", "--tries", "2");

    const { exitCode } = await world.rimz("task", "wait", id);
    expect(exitCode, (await world.rimz("task", "log", id)).stdout).toBe(0);
    expect(await world.sh("git diff --name-only main t")).toBe("one.txt\ntwo.txt");
    expect(await stage.hears("one is too few")).toContain("I wrote the first.");
  },
);

test("the log of a task shows what Claude Code was denied", async ({ world, stage }) => {
  stage.cast(["claude"]);
  stage.model.on("run it", { call: /^Bash$/, input: { command: "node build.js" } });
  const { id } = await world.json("task", "add", "run it", "--agent", "claude");
  await world.rimz("task", "wait", id);
  expect((await world.rimz("task", "log", id)).stdout).toContain("denied: Bash node build.js");
});
