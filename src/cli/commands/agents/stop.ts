import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout, panesResult } from "../../room/ask.ts";

export default command({
  summary: "End an agent and close its pane",
  args: { address: ADDRESS_ARG },
  examples: [["rimz agents stop '@all#feat-a'", "Stop every agent of one tree"]],
  progress: "stopping",
  run: async (call) => panesResult("stopped", await askAbout("agent.stop", call.args), call),
});
