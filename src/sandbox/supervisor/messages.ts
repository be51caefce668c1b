// A confined program cannot reach the room. It may ask its supervisor to message the confined agents beside it.
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import * as v from "valibot";
import { runTool } from "../../base/child/tool.ts";
import { LONGEST_TIMER } from "../../base/duration.ts";
import { messageOf } from "../../base/errors.ts";
import { ownProgram } from "../../base/paths.ts";
import type { LaunchPaths } from "../paths.ts";
import { otherLiveRuns } from "../runs.ts";

const LONGEST_REQUEST = 1 << 20;

const Request = v.object({ address: v.string(), text: v.string(), steer: v.boolean(), wait: v.boolean() });

/** Answers config/sandbox/message.cjs. `folder` is one that only the host can write in. `signal` ends any wait. */
export function createMessageRelay(tree: LaunchPaths, folder: string, signal: AbortSignal): Server {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {});
    void readRequest(socket)
      .then((request) => relay(tree, folder, request, signal))
      .catch((error: unknown) => ({ exitCode: 1, text: `error: ${messageOf(error).replace(/^error: /, "")}\n` }))
      .then((answer) => socket.end(JSON.stringify(answer)));
  });
  server.maxConnections = 16;
  return server;
}

async function readRequest(socket: Socket): Promise<v.InferOutput<typeof Request>> {
  let text = "";
  for await (const chunk of socket.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
    text += String(chunk);
    if (text.length > LONGEST_REQUEST) throw new Error("the message is too long; put it in a file and name the file");
  }
  return v.parse(Request, JSON.parse(text));
}

async function relay(
  tree: LaunchPaths,
  folder: string,
  { address, text, steer, wait }: v.InferOutput<typeof Request>,
  signal: AbortSignal,
) {
  const own = process.env.RIMZ_CHANNEL;
  const neighbours = otherLiveRuns(tree.adminDir).flatMap(({ address }) =>
    address && address.channel === own ? [address] : [],
  );
  const [, handle, channel = own] = /^@?([^#]+)(?:#(.+))?$/.exec(address) ?? [];
  const recipients = neighbours.filter((agent) => channel === own && (handle === "all" || handle === agent.handle));
  if (recipients.length === 0) {
    const known = neighbours.map((agent) => `@${agent.handle}`).join(", ") || "none is running";
    const hint = `a confined program can message only the confined agents of its own tree and channel: ${known}`;
    return { exitCode: 5, text: `error: ${address} cannot be reached from here\nhint: ${hint}\n` };
  }

  const file = join(folder, `message-${randomUUID()}`);
  writeFileSync(file, text, { mode: 0o600 });
  try {
    const flags = ["--file", file, ...(steer ? ["--steer"] : []), ...(wait ? ["--wait"] : [])];
    const send = ({ pane }: { pane: string }) =>
      runTool([...ownProgram("rimz"), "message", pane, ...flags], { cwd: tree.root, timeoutMs: LONGEST_TIMER, signal });
    return { exitCode: 0, text: (await Promise.all(recipients.map(send))).join("") };
  } finally {
    rmSync(file, { force: true });
  }
}
