import { RimzError } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import { runDue, runNow } from "../../../tasks/loops/due.ts";
import { command } from "../../command.ts";
import { LOOP_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Fire a loop now, or those that are due",
  args: { name: { ...LOOP_ARG, takes: "optional" } },
  flags: { due: { describe: "Fire, once, each loop whose time or signal has come" } },
  examples: [["rimz loop run --due", "For cron or a systemd timer"]],
  async run({ args: { name }, flags: { due }, open }) {
    if (due === (name !== undefined)) throw new RimzError("USAGE", "name a loop, or pass --due", "give one of the two");
    const context = await open("read");
    const firings = name === undefined ? await runDue(context) : [await runNow(context, name)];
    const lines = firings.map(({ name, task, reason }) =>
      task ? `${name} added ${task}` : `${name} added no task: ${reason}`,
    );
    return { data: { firings }, text: lines.map(printable).join("\n") };
  },
});
