import { shortPath } from "../../../base/paths.ts";
import { printable } from "../../../base/text.ts";
import { findRepository } from "../../../git/repository.ts";
import { enclosingRoom, findRoomRoot, listPanes } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { agentRows, agentTable } from "../../launch/agent-table.ts";

export default command({
  summary: "List the room's agents and what each is doing",
  examples: [["rimz agents list --json", "Every agent's status, for a script"]],
  async run({ format, reporter }) {
    const agents = agentRows(await listPanes());
    if (agents.length > 0) return { data: { agents }, text: agentTable(agents) };
    const root = await findRoomRoot();
    const elsewhere =
      enclosingRoom() !== root && !(await findRepository(root))
        ? `${printable(shortPath(root))} is in no repository, and each repository has its own agents: list them there, or with --root DIR`
        : undefined;
    if (format !== "text") {
      if (elsewhere) reporter.warn(elsewhere);
      return { data: { agents } };
    }
    const { resumeReminder } = await import("../../../launch/resume/find.ts");
    const reminder = await resumeReminder(root);
    return { text: [elsewhere ?? "no agents are running", reminder].filter(Boolean).join("; ") };
  },
});
