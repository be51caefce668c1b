import { command } from "../../command.ts";
import list from "./list.ts";

export default command({ ...list, group: "Script the room's panes: list, type, read, wait, restart and close" });
