import { shortPath } from "../../../base/paths.ts";
import { connect, findRoomRoot } from "../../../room/client.ts";
import { roomPaths } from "../../../room/paths.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";

export default command({
  summary: "Say whether this repository's room is running",
  async run({ reporter }) {
    const { root, socket, log } = roomPaths(await findRoomRoot());
    using room = await connect(root, { anyVersion: true });
    const status = await room?.request("server.status", {});
    if (room?.mismatch) reporter.warn(room.mismatch.message);
    return {
      data: { running: status !== undefined, pid: null, socket, root, log, ...status },
      text: receipt(status ? "running" : "not running", [
        ["room", shortPath(root)],
        ["pid", status && String(status.pid)],
        ["panes", status && String(status.panes)],
        ["clients", status && String(status.clients)],
        ["socket", status && shortPath(socket)],
        ["log", status && shortPath(log)],
      ]),
    };
  },
});
