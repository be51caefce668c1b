import { command } from "../../command.ts";
import { agentRows, agentTable } from "../../launch/agent-table.ts";
import { askIfRunning } from "../../room/ask.ts";

export default command({
  summary: "List the room's agents and what each is doing",
  examples: [["rimz agents list --json", "Every agent's status, for a script"]],
  async run() {
    const agents = agentRows((await askIfRunning("pane.list", {}))?.panes ?? []);
    return { data: { agents }, text: agents.length > 0 ? agentTable(agents) : "no agents are running" };
  },
});
