import { RimzError } from "../../../base/errors.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "Type raw text into any pane",
  args: { address: ADDRESS_ARG, text: { describe: "What to type, control characters included", takes: "optional" } },
  flags: { enter: { describe: "Press Enter after it" } },
  examples: [["rimz pane send '@term#feat-a' 'npm test' --enter", "Run the tests in a tree's shell"]],
  async run({ args: { address, text }, flags: { enter } }) {
    if (text === undefined && !enter)
      throw new RimzError("USAGE", "`rimz pane send` needs TEXT", "or --enter, to press only Enter");
    return { data: await askAbout("pane.send", { address, text: text ?? "", enter }) };
  },
});
