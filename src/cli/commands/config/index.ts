import { command } from "../../command.ts";
import get from "./get.ts";

export default command({
  group: "Read and change this machine's settings",
  summary: "With no command, print every setting",
  run: (invocation) => get.run({ ...invocation, args: { key: undefined } }),
});
