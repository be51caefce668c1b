import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { CLIS } from "./clis.ts";
import { describe, expect, test } from "./stage.ts";

const profile = (kind, instructions) =>
  `[agents.profiles.a]\nagent = "${kind}"\nappend-system-prompt = "${instructions}"`;
/** Longer than the silence after which an agent that reports nothing counts as idle. */
const THINKING_MS = 3000;

describe.for(Object.keys(CLIS))("%s", (kind) => {
  const cli = CLIS[kind];
  const rested = cli.reportsNoStatus ? "idle" : "done";

  test("starts in a new tree with its prompt, and its status follows its turns", async ({ world, stage }) => {
    stage.cast([kind]);
    world.config(profile(kind, "Rhyme."));
    const clock = new EventEmitter();
    stage.model.on("-the first", { after: once(clock, "first") });
    stage.model.on("go wrong", { status: 400 });
    stage.model.on("go on for ever", { after: once(clock, "never") });
    const statuses = stage.followStatuses();
    await world.json("agents", "a", 'say "-the first" $(now)', "-w", "t");

    expect(await stage.hears('say "-the first" $(now)')).toContain("Rhyme.");
    await delay(THINKING_MS);
    expect(await stage.status("a")).toBe("working");
    clock.emit("first");
    await stage.reaches("a", rested);
    expect(statuses("a").slice(0, -1)).not.toContain("done");

    await stage.turn("a", "go wrong");
    expect(await stage.status("a")).toMatch(/done|idle/);

    await world.json("message", "@a", "go on for ever");
    await stage.hears("go on for ever");
    await stage.reaches("a", "working");
    await stage.press("a", cli.cancel ?? "\x1b");
    if (cli.cancelsOnSecondKey) await stage.shows("a", "again").then(() => stage.press("a", "\x1b"));
    await stage.reaches("a", /done|idle/);
    expect(await world.sh("git -C $TREES/t status --porcelain --ignored")).toBe("");
  });

  test("comes back in its conversation, as far as it can after /clear and with new instructions", async ({
    world,
    stage,
  }) => {
    stage.cast([kind]);
    world.config(profile(kind, "Rhyme."));
    await world.json("agents", "a", "about apples", "-w", "t");
    await stage.hears("about apples");
    await stage.reaches("a", rested);

    world.config(profile(kind, "Whisper."));
    await world.json("agents", "restart", "@a");
    const resumed = await stage.turn("a", "about pears");
    expect(stage.model.heard("about pears").inputs.filter(({ text }) => text?.includes("about apples"))).toHaveLength(
      1,
    );
    expect(resumed.includes("Whisper.")).toBe(!cli.keepsInstructions);
    if (!cli.clear) return;

    await cli.clear(stage);
    expect(await stage.turn("a", "about plums")).not.toContain("about apples");
    await world.json("agents", "restart", "@a");
    const cleared = await stage.turn("a", "about figs");
    expect(cleared).toContain("about plums");
    expect(cleared).not.toContain("about apples");
  });

  test("has a turn rewound", async ({ world, stage }) => {
    stage.cast([kind]);
    world.config(profile(kind, "Rhyme."));
    stage.model.on("write one", cli.write(world.tree("t"), "one.txt"));
    stage.model.on("write two", cli.write(world.tree("t"), "two.txt"));
    const writes = async (name) => {
      if (cli.asksToWrite) await stage.reaches("a", "blocked").then(() => stage.enter("a"));
      await expect.poll(() => world.exists(world.tree("t", name))).toBe(true);
      await stage.reaches("a", /done|idle/);
    };
    await world.json("agents", "a", "write one", "-w", "t");
    await writes("one.txt");
    await world.json("message", "@a", "write two");
    await writes("two.txt");

    await world.json("worktree", "rewind", "t");
    expect(await world.sh("git -C $TREES/t status --porcelain")).toBe("?? one.txt");
  });

  test("answers headless, and continues", async ({ world, stage }) => {
    stage.cast([kind]);
    world.config(profile(kind, "Rhyme."));
    stage.model.on("about apples", { text: "They are red." });
    await world.json("worktree", "new", "t");
    const run = (...args) => world.run("rimz", ["agents", "a", ...args, "-p"], { cwd: world.tree("t"), reject: true });
    expect((await run("about apples")).stdout).toContain("They are red.");
    expect(await stage.hears("about apples")).toContain("Rhyme.");
    await run("about pears", "--resume");
    expect(await stage.hears("about pears")).toContain("They are red.");
  });
});
