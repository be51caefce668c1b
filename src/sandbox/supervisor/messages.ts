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
import { otherLiveRuns, type Run } from "../runs.ts";

const LONGEST_REQUEST = 1 << 20;

const Exited = v.object({ exitCode: v.number() });
const PaneList = v.object({
  panes: v.array(
    v.object({
      id: v.string(),
      handle: v.string(),
      channel: v.string(),
      tree: v.nullable(v.object({ path: v.string() })),
    }),
  ),
});
const Request = v.object({ address: v.string(), text: v.string(), steer: v.boolean(), wait: v.boolean() });

/** Answers config/sandbox/message.cjs. `folder` is one that only the host can write in. `signal` ends any wait. */
export function createMessageRelay(tree: LaunchPaths, folder: string, signal: AbortSignal): Server {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {});
    void readRequest(socket)
      .then((request) => relay(tree, folder, request, signal))
      .catch((error: unknown) => ({
        exitCode: v.is(Exited, error) ? error.exitCode : 1,
        text: `error: ${messageOf(error).replace(/^error: /, "")}\n`,
      }))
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
  const rimz = (...args: string[]) =>
    runTool([...ownProgram("rimz"), ...args], { cwd: tree.root, timeoutMs: LONGEST_TIMER, signal });
  // A rename changes the channel under running programs, so the room is asked for it.
  const { panes } = v.parse(PaneList, JSON.parse(String(await rimz("pane", "list", "--json"))));
  const channelOf = ({ pane, handle, channel }: Partial<NonNullable<Run["address"]>>) =>
    panes.find((open) => open.id === pane && open.handle === handle && open.tree?.path === tree.path)?.channel ??
    channel;
  const { RIMZ_PANE, RIMZ_HANDLE, RIMZ_CHANNEL } = process.env;
  const own = channelOf({ pane: RIMZ_PANE, handle: RIMZ_HANDLE, channel: RIMZ_CHANNEL });
  const neighbours = otherLiveRuns(tree.adminDir).flatMap(({ address }) =>
    address && channelOf(address) === own ? [address] : [],
  );
  const [, handle, channel = own] = /^@?([^#]+)(?:#(.+))?$/.exec(address) ?? [];
  const isOwn = channel === own || channel === RIMZ_CHANNEL;
  const recipients = neighbours.filter((agent) => isOwn && (handle === "all" || handle === agent.handle));
  if (recipients.length === 0) {
    const known = neighbours.map((agent) => `@${agent.handle}`).join(", ") || "none is running";
    const hint = `a confined program can message only the confined agents of its own tree and channel: ${known}`;
    return { exitCode: 5, text: `error: ${address} cannot be reached from here\nhint: ${hint}\n` };
  }

  const file = join(folder, `message-${randomUUID()}`);
  writeFileSync(file, text, { mode: 0o600 });
  try {
    const flags = ["--file", file, ...(steer ? ["--steer"] : []), ...(wait ? ["--wait"] : [])];
    const send = ({ pane }: { pane: string }) => rimz("message", pane, ...flags);
    return { exitCode: 0, text: (await Promise.all(recipients.map(send))).join("") };
  } finally {
    rmSync(file, { force: true });
  }
}
