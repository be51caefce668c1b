import { parse } from "smol-toml";
import { commandLine } from "../../src/agents/argv.ts";
import { folderOf, newConversation } from "../../src/agents/conversation.ts";
import { resolveProgram } from "../../src/agents/programs.ts";
import { layoutOfOne } from "../../src/agents/resolved-layout.ts";
import { paneCommands } from "../../src/launch/pane-commands.ts";
import { unattendedMember } from "../../src/tasks/unattended.ts";
import { expect, test } from "../support/test.ts";
import { agentOf, catalogOf } from "./home.ts";

const KINDS = ["claude", "codex", "gemini", "opencode", "aider", "copilot", "qwen", "pi"];
const PROMPT = `fix "it" $(now) {model} $& \\n\n日本`;
const conversation = newConversation();
const start = (agent, more = {}) =>
  commandLine(agent, { conversation, entrance: { type: "start" }, headless: false, ...more });
const headlessCommand = (catalog, name, prompt) =>
  paneCommands(layoutOfOne({ name, program: resolveProgram(catalog, name) }), {
    prompt,
    headless: {},
    args: [],
    taken: [],
    returning: [],
  })[0];

test("every kind takes a prompt as its one last argument, and no mode unasked", async ({ world }) => {
  const catalog = await catalogOf(world);
  for (const name of KINDS) {
    const { argv, kind } = headlessCommand(catalog, name, PROMPT);
    expect(argv.at(-1)).toBe(PROMPT);
    for (const mode of [kind.modes.auto, kind.modes.edit, kind.modes.yolo]) expect(argv).not.toContain(mode?.at(-1));
  }
});

test("a prompt that starts with a dash cannot be taken for a flag", async ({ world }) => {
  const tail = async (name) => start(await agentOf(world, name), { prompt: "--yolo" }).argv.slice(-2);
  expect(await tail("claude")).toEqual(["--", "--yolo"]);
  expect(await tail("codex")).toEqual(["--", "--yolo"]);
  expect((await tail("qwen"))[1]).toBe("--prompt-interactive=--yolo");
  expect((await tail("opencode"))[1]).toBe("--prompt=--yolo");
});

test("the model, mode and arguments come before the prompt", async ({ world }) => {
  const agent = { ...(await agentOf(world, "claude-plan")), model: "opus", args: ["--verbose"] };
  expect(start(agent, { headless: true, prompt: "go" }).argv.join(" ")).toBe(
    `claude -p --session-id ${conversation.id} --model opus --permission-mode plan --verbose -- go`,
  );
});

test("a conversation that the user picks is not overruled, nor are their settings", async ({ world }) => {
  const args = ["--resume=x", "--settings=mine.json"];
  expect(start({ ...(await agentOf(world, "claude")), args }).argv).toEqual(["claude", ...args]);
});

test("instructions reach Codex as a TOML string, after the user's own", async ({ world }) => {
  world.write("home/.codex/config.toml", 'developer_instructions = "Mine."');
  const { argv } = start({ ...(await agentOf(world, "codex")), instructions: [PROMPT] });
  expect(parse(argv[2]).developer_instructions).toBe(`Mine.\n\n${PROMPT}\n\nrimz conversation ${conversation.id}`);
});

test("instructions go into a file for the kinds that read one", async ({ world }) => {
  const instructed = async (name) => start({ ...(await agentOf(world, name)), instructions: ["Be brief."] });
  expect(JSON.parse((await instructed("gemini")).files["opening.json"]).messages[0].content).toBe("Be brief.");
  const opencode = await instructed("opencode");
  expect(JSON.parse(opencode.env.OPENCODE_CONFIG_CONTENT).instructions[0]).toMatch(/\/instructions\.md$/);
  expect(opencode.files["instructions.md"]).toBe("Be brief.\n");
  expect(start(await agentOf(world, "qwen")).files).toBeUndefined();
  const env = { COPILOT_CUSTOM_INSTRUCTIONS_DIRS: `/mine,${folderOf(newConversation())}` };
  const copilot = start({ ...(await agentOf(world, "copilot")), env });
  expect(copilot.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS).toBe(`/mine,${folderOf(conversation)}`);
});

test("what a CLI has no flag for is typed, or refused", async ({ world }) => {
  const mine = await agentOf(world, "mine", 'agents.kinds.mine.command = "my-cli chat"');
  expect(start({ ...mine, instructions: ["Be brief."] }, { prompt: "go" })).toMatchObject({
    argv: ["my-cli", "chat", "go"],
    typed: ["Be brief."],
  });
  expect(start(await agentOf(world, "aider"), { prompt: "go" }).typed).toEqual(["go"]);
  expect(() => start({ ...mine, model: "m" })).toThrow("no way to choose a model");
  expect(() => start({ ...mine, mode: "yolo" })).toThrow("no `yolo` mode");
  expect(() => start({ ...mine, instructions: ["x".repeat(200_000)] }, { headless: true })).toThrow("over 128 KB");
});

test("a configured command gets the prompt as text", async ({ world }) => {
  const catalog = await catalogOf(
    world,
    `[agents.commands]
     plain = "printf %s"
     script = 'printf %s "$1"; printf %s "$RIMZ_PROMPT"'`,
  );
  const output = async (name) => {
    const { argv, env } = headlessCommand(catalog, name, PROMPT);
    return (await world.run(argv[0], argv.slice(1), { env })).stdout;
  };
  expect(await output("plain")).toBe(PROMPT);
  expect(await output("script")).toBe(PROMPT + PROMPT);
  expect(() => unattendedMember(catalog, "git")).toThrow("no agent, profile or command");
});
