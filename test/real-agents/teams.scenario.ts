import { dirname } from "node:path";
import { CLIS } from "./clis.ts";
import { describe, expect, test } from "./stage.ts";

const message = (to, text) => ({ call: /rimz.*message/, input: { to, text } });
const recast = (kinds) =>
  Object.entries(kinds)
    .map(([role, kind]) => `agents.profiles.${role}.agent = "${kind}"`)
    .join("\n");

async function expectRound({ world, stage }, kinds, ...flags) {
  const steps = (role, step) => [...(CLIS[kinds[role].replace(/-.*/, "")].awaitTools ?? []), step];
  stage.model.on("add a feature", ...steps("planner", message("@coder", "build it")));
  stage.model.on("From planner: build it", ...steps("coder", message("@reviewer", "read it")));
  stage.model.on("From coder: read it", ...steps("reviewer", message("@planner", "approved")));
  const statuses = stage.followStatuses();
  await world.json("teams", "forge", "add a feature", "-w", "t", ...flags);

  expect(await stage.hears("From reviewer: approved")).toContain("You are @planner");
  for (const role of Object.keys(kinds)) {
    await stage.reaches(role, /done|idle/);
    expect(statuses(role)).not.toContain("blocked");
  }
  expect(await world.sh("git -C $TREES/t status --porcelain --ignored")).toBe("");
}

describe("forge passes a message round with no question asked", () => {
  test("as it ships", async ({ world, stage }) => {
    stage.cast(["claude", "codex"]);
    await expectRound({ world, stage }, { planner: "claude", coder: "codex", reviewer: "claude" });
    expect(stage.model.heard("build it").raw).toContain("Leave your work uncommitted");
    expect(await world.sh("cat ~/.claude.json ~/.codex/config.toml")).not.toMatch(/rimz\.js|mcp__rimz/);
  });

  test("confined", async ({ world, stage }) => {
    stage.cast(["claude", "codex", "opencode"]);
    const kinds = { planner: "claude", coder: "codex", reviewer: "opencode" };
    world.config(
      `${recast(kinds)}\nisolation.read-only = ["${dirname(process.env.AGENTS_BIN)}"]\nisolation.pass-env = ["npm_config_*"]`,
    );
    await expectRound({ world, stage }, kinds, "--isolation", "sandbox");
  });

  test.for([
    { planner: "claude-plan", coder: "opencode", reviewer: "claude-ask" },
    { planner: "opencode", coder: "codex-auto", reviewer: "codex-plan" },
    { planner: "copilot", coder: "qwen", reviewer: "pi" },
  ])("played by $planner, $coder and $reviewer", async (kinds, { world, stage }) => {
    stage.cast(Object.values(kinds).map((kind) => kind.replace(/-.*/, "")));
    world.config(recast(kinds));
    await expectRound({ world, stage }, kinds);
  });
});
