import { printable } from "../../../base/text.ts";
import { listPanes } from "../../../room/client.ts";
import { MAX_MESSAGE_BYTES } from "../../../room/limits.ts";
import { messageText } from "../../../room/messages/text.ts";
import type { Message, PaneInfo } from "../../../room/protocol.ts";
import { command } from "../../command.ts";
import { readSource } from "../../read-source.ts";
import { ADDRESS_ARG, askAbout, TIMEOUT_FLAG, timeoutOf } from "../../room/ask.ts";

export default command({
  summary: "Send an agent a message, which waits until the agent is free",
  args: { address: ADDRESS_ARG, text: { describe: "The message; without it, --file or stdin", takes: "optional" } },
  flags: {
    steer: { describe: "Deliver it while the agent works, though never into an open dialog" },
    wait: { describe: "Return when the turn that it starts has ended, or with exit 6 once the agent is blocked" },
    file: {
      describe: "Send this file's text, after TEXT if both are given; - is stdin",
      value: "FILE",
      complete: "path",
    },
    timeout: { ...TIMEOUT_FLAG, describe: "Give up on --wait after this long, such as 10m" },
  },
  examples: [
    ["rimz message '@coder#feat-a' 'the review is in notes.md'", "Queue a message for one agent"],
    ["rimz message @all --steer 'stop: main is broken'", "Reach every agent in the channel now"],
  ],
  async run({ args: { address, text }, flags: { steer, wait, file, timeout }, reporter }) {
    const timeoutMs = timeoutOf(timeout);
    const source = file ?? (text === undefined && !process.stdin.isTTY ? "-" : undefined);
    const parts = [text, source && (await readSource(source, MAX_MESSAGE_BYTES))];
    const whole = messageText(parts.filter(Boolean).join("\n\n"));
    reporter.step(wait ? `waiting for ${address}` : `sending to ${address}`);
    const data = await askAbout("message.send", { address, text: whole, steer, wait, timeoutMs });
    const isWaiting = data.messages.some(({ state }) => state === "queued");
    const panes = isWaiting ? await listPanes() : [];
    return { data, text: data.messages.map((message) => describe(message, panes)).join("\n") };
  },
});

function describe({ id, state, handle, channel }: Message, panes: PaneInfo[]): string {
  if (state === "delivered") return printable(`${id} delivered to @${handle}#${channel}`);
  const pane = panes.find((pane) => pane.handle === handle && pane.channel === channel);
  const why = pane ? `, which is ${pane.status}${pane.reason ? `: ${pane.reason}` : ""}` : "";
  return printable(`${id} ${state} for @${handle}#${channel}${why}`);
}
