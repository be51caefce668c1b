import { command } from "../../command.ts";
import get from "./get.ts";

export default command({
  group: "Read and change the settings of this machine, or of one repository",
  summary: "With no command, print every setting",
  run: (invocation) => get.run({ ...invocation, args: { key: undefined }, flags: { "show-origin": false } }),
});
