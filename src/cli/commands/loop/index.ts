import { command } from "../../command.ts";
import list from "./list.ts";

export default command({
  ...list,
  group: "Add tasks on a schedule or a signal",
  summary: "With no command, list the loops",
});
