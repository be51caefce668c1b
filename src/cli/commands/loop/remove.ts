import { removeLoop } from "../../../tasks/loops/manage.ts";
import { viewOfLoop } from "../../../tasks/loops/records.ts";
import { command } from "../../command.ts";
import { LOOP_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Delete a loop; the tasks that it has added go on",
  args: { name: LOOP_ARG },
  async run({ args: { name }, open }) {
    return {
      data: viewOfLoop(await removeLoop(await open("read", { lenient: true }), name)),
      text: `removed loop ${name}`,
    };
  },
});
