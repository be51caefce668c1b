import { excerpt } from "../../../base/text.ts";
import { connect } from "../../../room/client.ts";
import { listLoops, viewOfLoop } from "../../../tasks/loops/records.ts";
import { command } from "../../command.ts";
import { table } from "../../table.ts";
import { nextOf, triggerOf } from "../../tasks/tables.ts";

export default command({
  summary: "List this repository's loops",
  async run({ open, reporter }) {
    const context = await open("read", { lenient: true });
    const loops = listLoops(context).map(viewOfLoop);
    using room = await connect(context.repo.root, { anyVersion: true });
    if (!room && loops.some(({ paused }) => !paused))
      reporter.warn("no room is running, so loops fire only on `rimz loop run --due`, or once one has started");
    const rows = loops.map((loop) => {
      const { name, lastTask, prompt, reason } = loop;
      return [name, triggerOf(loop), nextOf(loop), lastTask ?? "-", excerpt(prompt, 30), excerpt(reason ?? "", 80)];
    });
    const text =
      loops.length > 0
        ? table(["LOOP", "FIRES", "NEXT", "LAST", "PROMPT", "NOTE"], rows)
        : "no loops; `rimz loop add --help` shows how to add one";
    return { data: { loops }, text };
  },
});
