import { findRoomRoot, listPanes } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { agentRows, agentTable } from "../../launch/agent-table.ts";

export default command({
  summary: "List the room's agents and what each is doing",
  examples: [["rimz agents list --json", "Every agent's status, for a script"]],
  async run({ format }) {
    const agents = agentRows(await listPanes());
    if (agents.length > 0 || format !== "text") return { data: { agents }, text: agentTable(agents) };
    const { resumeReminder } = await import("../../../launch/resume/find.ts");
    const reminder = await resumeReminder(await findRoomRoot());
    return { text: `no agents are running${reminder ? `; ${reminder}` : ""}` };
  },
});
