import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";
import { restartPanes } from "../../room/restart.ts";

export default command({
  summary: "Start an agent again in the same pane and conversation",
  args: { address: ADDRESS_ARG },
  examples: [["rimz agents restart @coder", "After an upgrade of its CLI, or a change to its profile"]],
  progress: "restarting",
  async run({ args: { address }, format, reporter }) {
    const addressed = (await askAbout("pane.resolve", { address })).panes;
    const agents = addressed.filter(({ agent }) => agent);
    // With no agent there, the room's own refusal is the one to give.
    if (agents.length === 0) await askAbout("agent.restart", { address });
    return restartPanes(agents, { format, reporter });
  },
});
