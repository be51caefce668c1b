import { shortPath } from "../../../base/paths.ts";
import { listPanes } from "../../../room/client.ts";
import { command } from "../../command.ts";

export default command({
  summary: "List the room's panes",
  async run({ format }) {
    const panes = await listPanes();
    if (panes.length === 0 || format !== "text") return { data: { panes }, text: "no panes are open" };
    const { table } = await import("../../table.ts");
    const rows = panes.map(({ id, handle, channel, status, reason, tab, pid, cwd }) => [
      id,
      `@${handle}#${channel}`,
      reason ? `${status}: ${reason}` : status,
      String(tab),
      pid ? String(pid) : "-",
      shortPath(cwd),
    ]);
    return { text: table(["ID", "ADDRESS", "STATUS", "TAB", "PID", "DIRECTORY"], rows) };
  },
});
