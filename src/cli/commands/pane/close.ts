import { printable } from "../../../base/text.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "Close a pane and end every process in it",
  args: { address: ADDRESS_ARG },
  examples: [["rimz pane close '@all#feat-a'", "Close a tree's panes, and reclaim it if its work has landed"]],
  async run({ args, format, reporter }) {
    const data = await askAbout("pane.close", args);
    if (format === "text") for (const notice of data.notices) reporter.say(notice);
    return {
      data,
      text: data.panes.map(({ handle, channel }) => printable(`closed @${handle}#${channel}`)).join("\n"),
    };
  },
});
