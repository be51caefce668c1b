import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "Type raw text into any pane",
  args: { address: ADDRESS_ARG, text: { describe: "What to type, control characters included" } },
  flags: { enter: { describe: "Press Enter after it" } },
  examples: [["rimz pane send '@term#feat-a' 'npm test' --enter", "Run the tests in a tree's shell"]],
  run: async ({ args, flags }) => ({ data: await askAbout("pane.send", { ...args, ...flags }) }),
});
