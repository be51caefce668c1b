import { hasCode, oneOf, RimzError } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import { addressOf } from "../../../room/model/address.ts";
import { STATUSES } from "../../../room/statuses.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, roomOf, TIMEOUT_FLAG, timeoutOf } from "../../room/ask.ts";

export default command({
  summary: "Wait until panes show some text or have a status",
  args: { address: ADDRESS_ARG, more: { ...ADDRESS_ARG, describe: "More addresses", takes: "many" } },
  flags: {
    text: { describe: "Wait for this text, on the screen or above it", value: "TEXT" },
    status: {
      describe: `Wait for one of these, with commas between: ${STATUSES.join(", ")}`,
      value: "STATUS",
      complete: STATUSES,
    },
    any: { describe: "Return when one of the panes does, and print its address" },
    all: { describe: "Return when each of them has, which is the default" },
    timeout: TIMEOUT_FLAG,
  },
  examples: [
    ["rimz pane wait '@dev#feat-a' --text Listening --timeout 1m", "Wait for a server to come up"],
    ["rimz pane wait @coder --status idle,done,blocked", "Wait for an agent to stop working"],
    ["rimz pane wait '@claude#a' '@claude#b' --any --status blocked", "Learn which agent first needs you"],
  ],
  progress: "waiting",
  async run({ args: { address, more }, flags: { text, status, any, all, timeout } }) {
    if (any && all) throw new RimzError("USAGE", "--any and --all do not go together", "leave one out");
    if (text === undefined && status === undefined) {
      throw new RimzError(
        "USAGE",
        "`rimz pane wait` needs something to wait for",
        "give it --text TEXT or --status STATUS",
      );
    }
    const statuses = status?.split(",").map((name) => oneOf(STATUSES, name.trim(), "status", "--status"));
    const wanted = { text, status: statuses, timeoutMs: timeoutOf(timeout) };
    using room = await roomOf(address);
    const found = await Promise.all([address, ...more].map((address) => room.request("pane.resolve", { address })));
    const ids = new Set(found.flatMap(({ panes }) => panes.map(({ id }) => id)));
    const waits = [...ids].map(async (id) => (await room.request("pane.wait", { address: id, ...wanted })).pane);
    if (!any) {
      const panes = await Promise.all(waits);
      return { data: { pane: panes[0], panes } };
    }
    const pane = await Promise.any(waits).catch(({ errors }: AggregateError) => {
      throw errors.find((error) => hasCode(error, "TIMEOUT")) ?? errors[0];
    });
    return { data: { pane, panes: [pane] }, text: printable(addressOf(pane)) };
  },
});
