import { plural } from "../../../base/text.ts";
import { findRoomRoot, stopRoom } from "../../../room/client.ts";
import { command } from "../../command.ts";

export default command({
  summary: "End every pane and stop the server; no tree is reclaimed",
  progress: "stopping the room",
  async run() {
    const stopped = await stopRoom(await findRoomRoot());
    return {
      data: { stopped: stopped !== undefined, panes: stopped?.panes ?? 0 },
      text: stopped
        ? `stopped the room${stopped.panes > 0 ? ` and its ${plural(stopped.panes, "pane")}` : ""}`
        : "not running",
    };
  },
});
