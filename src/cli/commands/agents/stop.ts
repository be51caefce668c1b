import { printable } from "../../../base/text.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "End an agent and close its pane",
  args: { address: ADDRESS_ARG },
  examples: [["rimz agents stop '@all#feat-a'", "Stop every agent of one tree"]],
  async run({ args: { address }, format, reporter }) {
    const { panes, notices } = await askAbout("agent.stop", { address });
    if (format === "text") for (const notice of notices) reporter.say(notice);
    return {
      data: { panes, notices },
      text: panes.map(({ handle, channel }) => printable(`stopped @${handle}#${channel}`)).join("\n"),
    };
  },
});
