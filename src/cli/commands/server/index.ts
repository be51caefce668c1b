import { command } from "../../command.ts";
import status from "./status.ts";

export default command({ ...status, group: "Look at, restart or stop the room's background server" });
