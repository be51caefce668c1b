import { join } from "node:path";
import { commandLine } from "../../src/agents/argv.ts";
import { findEntrance, folderOf, newConversation } from "../../src/agents/conversation.ts";
import { expect, test } from "../support/test.ts";
import { agentOf } from "./home.ts";

const line = (type, payload) => `${JSON.stringify({ type, payload })}\n`;
const rollout = (id, { id: tag }, source: unknown = "cli") =>
  line("session_meta", { session_id: id, id, source }) +
  line("response_item", { id: "msg_1", role: "developer", content: [{ text: `rimz conversation ${tag}` }] });

test("Claude resumes by its given id, unless it was never spoken to", async ({ world }) => {
  const agent = await agentOf(world, "claude");
  const [spoken, silent] = [newConversation(), newConversation()];
  expect(findEntrance(agent, spoken)).toEqual({ type: "unknown" });
  world.write(`home/.claude/projects/-app/${spoken.id}.jsonl`, "{}");
  expect(findEntrance(agent, spoken)).toEqual({ type: "resume", id: spoken.id });
  expect(findEntrance(agent, silent)).toEqual({ type: "start" });
});

test("two Codex agents in one folder each find their own transcript", async ({ world }) => {
  const agent = { ...(await agentOf(world, "codex")), env: { CODEX_HOME: join(world.root, "moved") } };
  const [one, two] = [newConversation(), newConversation()];
  const write = (name, text) => world.write(`moved/sessions/2025/01/02/rollout-${name}.jsonl`, text);
  write("a", rollout("id-one", one));
  write("b", rollout("id-two", two) + line("response_item", { output: rollout("quoted", one) }));
  write("c", rollout("id-helper", one, { subagent: "review" }));
  expect(findEntrance(agent, one)).toEqual({ type: "resume", id: "id-one" });
  expect(findEntrance(agent, two)).toEqual({ type: "resume", id: "id-two" });
});

test("Gemini resumes only a transcript in which something was said", async ({ world }) => {
  const agent = await agentOf(world, "gemini");
  const conversation = newConversation();
  const opening = `{"sessionId":"${conversation.id}"}\n{"type":"user","content":"<session_context>"}\n`;
  world.write("home/.gemini/tmp/app/chats/session-1.jsonl", opening);
  expect(findEntrance(agent, conversation)).toEqual({ type: "start" });
  world.write("home/.gemini/tmp/app/chats/session-1.jsonl", `${opening}{"type":"user","content":"hello"}\n`);
  expect(findEntrance(agent, conversation)).toEqual({ type: "resume", id: conversation.id });
});

test("an id that could pass for a flag is not used", async ({ world }) => {
  const conversation = newConversation();
  world.write("home/.codex/sessions/2025/01/02/rollout-a.jsonl", rollout("--yolo", conversation));
  expect(findEntrance(await agentOf(world, "codex"), conversation)).toEqual({ type: "start" });
});

test("Claude is followed into the conversation that /clear begins", async ({ world }) => {
  const agent = await agentOf(world, "claude");
  const conversation = newConversation();
  const confinedHome = join(world.root, `it's "odd" $HOME`);
  const { argv } = commandLine(agent, { conversation, entrance: { type: "start" }, confinedHome });
  const [{ command }] = JSON.parse(argv[argv.indexOf("--settings") + 1]).hooks.SessionStart[0].hooks;
  const resumed = async (id) => {
    await world.run("sh", ["-c", command], { input: JSON.stringify({ session_id: id, source: "clear" }) });
    return findEntrance(agent, conversation, confinedHome).id;
  };
  for (const id of [conversation.id, "later", "--yolo"])
    world.write(`${confinedHome}/.claude/projects/t/${id}.jsonl`, "{}");
  expect(await resumed("later")).toBe("later");
  expect(await resumed("unsaved")).toBe(conversation.id);
  expect(await resumed("--yolo")).toBe(conversation.id);
});

test("Gemini's transcript is found by the file that it began with, once it has been spoken to", async ({ world }) => {
  const agent = await agentOf(world, "gemini");
  const [conversation, other] = [newConversation(), newConversation()];
  const opening = [
    { sessionId: "its-own" },
    { type: "info", content: `Imported session from ${folderOf(conversation)}/opening.json` },
    { id: "rimz", type: "user", content: "Be brief." },
    { type: "user", content: [{ text: "<session_context>" }] },
  ];
  const write = (lines) =>
    world.write("home/.gemini/tmp/t/chats/session-1.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
  write(opening);
  expect(findEntrance(agent, conversation)).toEqual({ type: "start" });
  write([...opening, { type: "user", content: [{ text: "hello" }] }]);
  expect(findEntrance(agent, conversation)).toEqual({ type: "resume", id: "its-own" });
  expect(findEntrance(agent, other)).toEqual({ type: "start" });
});
