import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";
import { restartPanes } from "../../room/restart.ts";

export default command({
  summary: "Run a pane's program again, ending it first if it still runs",
  args: { address: ADDRESS_ARG },
  examples: [["rimz pane restart '@dev#feat-a'", "Start a dev server again, on the same port"]],
  progress: "restarting",
  run: async (call) => restartPanes((await askAbout("pane.resolve", call.args)).panes, call),
});
