import { command } from "../../command.ts";
import list from "./list.ts";

export default command({
  ...list,
  group: "Create, inspect and reclaim trees",
  summary: "With no command, list them",
});
