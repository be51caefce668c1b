import { requireInstalled } from "../../src/agents/programs.ts";
import { resolveLayout, wishedHandle } from "../../src/agents/resolved-layout.ts";
import { expect, test } from "../support/test.ts";
import { agentOf, catalogOf } from "./home.ts";

const summary = ({ members }) =>
  members
    .map((member) => `${wishedHandle(member)}=${member.program.agent?.kind.name ?? member.program.type}`)
    .join(" ");

const failure = (code, ...words) =>
  expect.toSatisfy(
    (error) => error.code === code && words.every((word) => (error.message + error.hint).includes(word)),
  );

function refusal(catalog, spec) {
  try {
    for (const { name, program } of resolveLayout(catalog, spec).members) requireInstalled(catalog, name, program);
  } catch (error) {
    return error;
  }
  return undefined;
}

test("a name is a layout, then a profile, a command, a kind, term, and last a program", async ({ world }) => {
  world.write("home/.rimz/layouts/one.toml", 'layout = "term:saved"');
  const catalog = await catalogOf(
    world,
    `[agents.commands]
     one = "true"
     two = "true"
     gemini = "true"
     [agents.profiles]
     one.agent = "codex"
     two.agent = "codex"`,
  );
  expect(summary(resolveLayout(catalog, "one,two,gemini,claude-plan,term,constructor"))).toBe(
    "saved=shell two=codex gemini=command claude-plan=claude term=shell constructor=other",
  );
});

test("every shipped layout resolves, and forge is led by its planner", async ({ world }) => {
  world.program("vim", "");
  const catalog = await catalogOf(world);
  for (const name of catalog.saved.keys()) expect(refusal(catalog, name)).toBeUndefined();
  const resolved = resolveLayout(catalog, "codex,forge");
  expect(summary(resolved)).toBe("codex=codex planner=claude coder=codex reviewer=claude");
  expect(resolved.lead.role).toBe("planner");
  expect(summary(resolveLayout(catalog, "planner,coder+reviewer"))).toBe("planner=claude coder=codex reviewer=claude");
});

test("a layout, a profile and a command may each wrap the agent that they are named after", async ({ world }) => {
  world.write("home/.rimz/layouts/claude.toml", '\ufefflayout = "claude,term"  \r\n');
  const catalog = await catalogOf(
    world,
    `agents.profiles.claude = { agent = "claude", model = "opus" }
     agents.commands.codex = "codex --search"`,
  );
  const { members } = resolveLayout(catalog, "claude,codex");
  expect(members.map(({ program }) => program)).toMatchObject([
    { agent: { model: "opus" } },
    { type: "shell" },
    { agent: { command: ["codex"], args: ["--search"] } },
  ]);
});

test("a role builds on its profile, and a profile on another", async ({ world }) => {
  world.write("home/.rimz/style.md", "Be brief.\r\nBe kind.\r\n");
  const agent = await agentOf(
    world,
    "solo",
    `[agents.profiles]
     base = { agent = "claude-plan", model = "a", args = "--x 'two words'", env = { A = 1, B = "b" } }
     mine = { agent = "base", append-system-prompt-file = "style.md" }
     [[agents.teams.solo.roles]]
     role = "lead"
     profile = "mine"
     model = "b"
     args = ["--y"]
     env.B = "c"`,
  );
  expect(agent).toMatchObject({
    model: "b",
    mode: "plan",
    args: ["--x", "two words", "--y"],
    env: { A: "1", B: "c" },
    instructions: ["Be brief.\nBe kind."],
  });
});

test("changing a shipped profile or kind keeps the rest of it", async ({ world }) => {
  const toml = 'agents.profiles.coder.model = "m"\nagents.kinds.codex.command = "npx codex"';
  expect(await agentOf(world, "coder", toml)).toMatchObject({
    model: "m",
    command: ["npx", "codex"],
    kind: { headless: ["exec"] },
  });
});

test("mistakes name their cause and the close matches", async ({ world }) => {
  world.write("home/.rimz/layouts/broken.toml", "layout = ");
  const catalog = await catalogOf(
    world,
    `agents.commands = { dev = "no-such-server --port 1", fine = "cd /; A=1 true" }
     agents.kinds.absent = {}
     [agents.profiles]
     ping.agent = "pong"
     pong.agent = "ping"
     typo.agent = "claud"
     mute = { agent = "claude", append-system-prompt-file = "gone.md" }
     [agents.teams]
     yin.layout = "claude,yang"
     yang.layout = "term+yin"
     slip = { layout = "writter", roles = [{ role = "writer", profile = "claude" }] }
     headless = { leader = "writr", roles = [{ role = "writer", profile = "claude" }] }
     crooked.layout = "claude,,codex"`,
  );
  expect(refusal(catalog, "claude,fine")).toBeUndefined();
  expect(refusal(catalog, "cluade")).toEqual(failure("NOT_FOUND", "did you mean `claude`"));
  expect(refusal(catalog, "absent")).toEqual(failure("NOT_FOUND", "agents.kinds.absent.command"));
  expect(refusal(catalog, "dev")).toEqual(failure("NOT_FOUND", "no-such-server"));
  expect(refusal(catalog, "typo")).toEqual(failure("NOT_FOUND", "did you mean `claude`"));
  expect(refusal(catalog, "slip")).toEqual(failure("NOT_FOUND", "did you mean `writer`"));
  expect(refusal(catalog, "headless")).toEqual(failure("INVALID_CONFIG", "did you mean `writer`"));
  expect(refusal(catalog, "ping")).toEqual(failure("INVALID_CONFIG", "ping -> pong -> ping"));
  expect(refusal(catalog, "mute")).toEqual(failure("INVALID_CONFIG", "gone.md"));
  expect(refusal(catalog, "broken")).toEqual(failure("INVALID_CONFIG", "broken.toml:1"));
  expect(refusal(catalog, "yin")).toEqual(failure("INVALID_LAYOUT", "yin -> yang -> yin"));
  expect(refusal(catalog, "crooked")).toEqual(failure("INVALID_LAYOUT", "config.toml", "column 8"));
  expect(refusal(catalog, "forge:boss")).toEqual(failure("INVALID_LAYOUT", "several panes"));
});

test("layouts that double at each level are refused before they are unfolded", async ({ world }) => {
  const levels = Array.from({ length: 40 }, (_, n) => `l${n}.layout = "l${n + 1},l${n + 1}"`);
  const catalog = await catalogOf(world, `[agents.teams]\n${levels.join("\n")}\nl40.layout = "term"`);
  expect(refusal(catalog, "l0")).toEqual(failure("INVALID_LAYOUT", "more than 256 panes"));
});
