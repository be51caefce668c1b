import { command } from "../../command.ts";
import list from "./list.ts";

export default command({
  group: "Container templates for --isolation docker",
  summary: "With no command, list the templates",
  run: (invocation) => list.run(invocation),
});
