import { emitSignal } from "../../../tasks/loops/due.ts";
import { checkSignalName } from "../../../worktree/signals.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Raise a signal, which fires the loops that listen for it",
  args: { signal: { describe: "Any name, such as ci.red" } },
  async run({ args: { signal }, open }) {
    const loops = await emitSignal(await open("read"), checkSignalName(signal));
    return { data: { signal, loops }, text: `${signal} reached ${loops.join(", ") || "no loop"}` };
  },
});
