import { ensure, findRoomRoot } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { printResult } from "../../output.ts";

export default command({
  summary: "Print what happens in the room, as JSON lines, until interrupted",
  examples: [[`rimz events | jq 'select(.status == "blocked")'`, "Follow the agents that need you"]],
  async run() {
    // Started if need be, so that a script can listen before it launches.
    const room = await ensure(await findRoomRoot());
    let isStopping = false;
    room.on("event", (data) => {
      isStopping ||= data.type === "server.stopping";
      void printResult({ data }, "json");
    });
    await room.request("events.subscribe", {});
    await room.closed;
    if (!isStopping) throw room.lost();
  },
});
