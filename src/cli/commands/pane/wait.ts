import { oneOf, RimzError } from "../../../base/errors.ts";
import { STATUSES } from "../../../room/statuses.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout, TIMEOUT_FLAG, timeoutOf } from "../../room/ask.ts";

export default command({
  summary: "Wait until a pane shows some text or has a status",
  args: { address: ADDRESS_ARG },
  flags: {
    text: { describe: "Wait for this text, on the screen or above it", value: "TEXT" },
    status: {
      describe: `Wait for one of these, with commas between: ${STATUSES.join(", ")}`,
      value: "STATUS",
      complete: STATUSES,
    },
    timeout: TIMEOUT_FLAG,
  },
  examples: [
    ["rimz pane wait '@dev#feat-a' --text Listening --timeout 1m", "Wait for a server to come up"],
    ["rimz pane wait @coder --status idle,done,blocked", "Wait for an agent to stop working"],
  ],
  async run({ args: { address }, flags: { text, status, timeout } }) {
    if (text === undefined && status === undefined) {
      throw new RimzError(
        "USAGE",
        "`rimz pane wait` needs something to wait for",
        "give it --text TEXT or --status STATUS",
      );
    }
    const statuses = status?.split(",").map((name) => oneOf(STATUSES, name.trim(), "status", "--status"));
    return { data: await askAbout("pane.wait", { address, text, status: statuses, timeoutMs: timeoutOf(timeout) }) };
  },
});
