import { join } from "node:path";
import { commandLine } from "../../src/agents/argv.ts";
import { findEntrance, folderOf, newConversation, writeFolder } from "../../src/agents/conversation.ts";
import { launch } from "../room/support.ts";
import { expect, test } from "../support/test.ts";
import { agentOf } from "./home.ts";

/** Loads the plugin as opencode does, and hands it each line as an event. */
const OPENCODE = `#!/usr/bin/env node
import(JSON.parse(process.env.OPENCODE_CONFIG_CONTENT).plugin[0]).then(async ({ NoteSession }) => {
  const { event } = await NoteSession();
  console.log("loaded");
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    await event({ event: JSON.parse(line) });
    console.log("handled " + JSON.parse(line).count);
  }
});`;

test("opencode's status follows its sessions, its subagents and their questions", async ({ world }) => {
  world.program("opencode", OPENCODE);
  const room = await launch(world, "opencode");
  await room.shows("@opencode", "loaded");
  let count = 0;
  const after = async (type, properties) => {
    await room.send("@opencode", JSON.stringify({ type, properties, count: ++count }));
    await room.shows("@opencode", `handled ${count}`);
    const { status, reason } = await room.pane("@opencode");
    return reason ? `${status}: ${reason}` : status;
  };
  const turns = (sessionID, type) => after("session.status", { sessionID, status: { type } });

  expect(await turns("main", "busy")).toBe("working");
  await after("session.created", { info: { id: "sub", parentID: "main" } });
  await turns("sub", "busy");
  expect(await after("permission.asked", { id: "1", sessionID: "sub", permission: "bash" })).toBe(
    "blocked: permission: bash",
  );
  expect(await after("permission.replied", { requestID: "1" })).toBe("working");
  await after("session.error", { sessionID: "sub", error: { data: { message: "its own trouble" } } });
  expect(await turns("sub", "idle")).toBe("working");
  expect(await after("question.asked", { id: "2", sessionID: "main" })).toBe("blocked: question");
  expect(await turns("main", "idle")).toBe("done");

  expect(await turns("main", "retry")).toBe("working");
  await after("session.error", { sessionID: "main", error: { data: { message: "no credit" } } });
  expect(await turns("main", "idle")).toBe("done: no credit");
});

test("opencode resumes the session that its plugin noted, also when confined", async ({ world }) => {
  const agent = await agentOf(world, "opencode");
  const script = `const hooks = await (await import(process.argv[1])).NoteSession();
    await hooks["chat.message"]({ sessionID: "ses_main" });
    await hooks.event({ event: { type: "session.created", properties: { info: { id: "ses_sub", parentID: "ses_main" } } } });
    await hooks["chat.message"]({ sessionID: "ses_sub" });`;
  for (const confinedHome of [undefined, world.root]) {
    const conversation = newConversation();
    const { env, files } = commandLine(agent, { conversation, entrance: { type: "start" }, confinedHome });
    writeFolder(conversation, files);
    expect(findEntrance(agent, conversation, confinedHome)).toEqual({ type: "start" });
    await world.run("node", ["--input-type=module", "-e", script, join(folderOf(conversation), "session.mjs")], {
      env,
    });
    expect(findEntrance(agent, conversation, confinedHome)).toEqual({ type: "resume", id: "ses_main" });
  }
});
