import { join } from "node:path";
import { findEntrance, folderOf, newConversation, writeFolder } from "../../src/agents/conversation.ts";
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

test("opencode resumes the session that its plugin noted", async ({ world }) => {
  const agent = await agentOf(world, "opencode");
  const conversation = newConversation();
  writeFolder(conversation, agent.kind.files);
  const script = `const hooks = await (await import(process.argv[1])).NoteSession();
    await hooks["chat.message"]({ sessionID: "ses_main" });
    await hooks.event({ event: { type: "session.created", properties: { info: { id: "ses_sub", parentID: "ses_main" } } } });
    await hooks["chat.message"]({ sessionID: "ses_sub" });`;
  await world.run("node", ["--input-type=module", "-e", script, join(folderOf(conversation), "session.mjs")]);
  expect(findEntrance(agent, conversation)).toEqual({ type: "resume", id: "ses_main" });
});
