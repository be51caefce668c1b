// What `rimz mcp` runs. It is a program of its own, so that no other command has the SDK in its bundle.
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { toRimzError } from "../base/errors.ts";
import { listAgents, sendMessage } from "./tools.ts";

/** Claude Code's plan mode refuses any other tool. Neither changes a file, and a reader acts under its own permissions. */
const annotations = { readOnlyHint: true, openWorldHint: false };

serveStdio(() => {
  const server = new McpServer({ name: "rimz", version: manifest.version });
  server.registerTool(
    "message",
    {
      description:
        "Send a message to another agent on your channel. It waits until its reader is idle, and an answer reaches you the same way, so end your turn instead of polling.",
      inputSchema: z.object({
        to: z.string().describe("A handle such as @coder, or @all for every other agent"),
        text: z.string().describe("The message. Your handle is put before it."),
      }),
      annotations,
    },
    ({ to, text }) => answer(sendMessage(to, text)),
  );
  server.registerTool(
    "agents",
    {
      description: "List the agents on your channel, with the handle, kind, role and status of each.",
      inputSchema: z.object({}),
      annotations,
    },
    () => answer(listAgents()),
  );
  return server;
});

async function answer(work: Promise<string>): Promise<CallToolResult> {
  try {
    return { content: [{ type: "text", text: await work }] };
  } catch (error) {
    const { message, hint } = toRimzError(error);
    return { content: [{ type: "text", text: `error: ${message}\nhint: ${hint}` }], isError: true };
  }
}
