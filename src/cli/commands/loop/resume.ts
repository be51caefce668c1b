import { resumeLoop } from "../../../tasks/loops/manage.ts";
import { viewOfLoop } from "../../../tasks/loops/records.ts";
import { command } from "../../command.ts";
import { LOOP_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Let a paused loop fire again, from its next time on",
  args: { name: LOOP_ARG },
  async run({ args: { name }, open }) {
    return {
      data: viewOfLoop(await resumeLoop(await open("read", { lenient: true }), name)),
      text: `resumed loop ${name}`,
    };
  },
});
