import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout, panesResult } from "../../room/ask.ts";

export default command({
  summary: "Close a pane and end every process in it",
  args: { address: ADDRESS_ARG },
  examples: [["rimz pane close '@all#feat-a'", "Close a tree's panes, and reclaim it if its work has landed"]],
  progress: "closing",
  run: async (call) => panesResult("closed", await askAbout("pane.close", call.args), call),
});
