import { command } from "../../command.ts";
import list from "./list.ts";

export default command({
  ...list,
  group: "Queue work for agents to do unattended",
  summary: "With no command, list the tasks",
});
