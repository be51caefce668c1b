import { pauseLoop } from "../../../tasks/loops/manage.ts";
import { viewOfLoop } from "../../../tasks/loops/records.ts";
import { command } from "../../command.ts";
import { LOOP_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Stop a loop from firing",
  args: { name: LOOP_ARG },
  async run({ args: { name }, open }) {
    return {
      data: viewOfLoop(await pauseLoop(await open("read", { lenient: true }), name)),
      text: `paused loop ${name}`,
    };
  },
});
