import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "Print a pane's screen as plain text",
  args: { address: ADDRESS_ARG },
  flags: { scrollback: { describe: "Print the lines above the screen too" } },
  examples: [["rimz pane capture '@claude#feat-a' --scrollback", "Everything that an agent has shown"]],
  progress: "reading the pane",
  async run({ args, flags }) {
    const data = await askAbout("pane.capture", { ...args, ...flags });
    return { data, text: data.text };
  },
});
