import { stripVTControlCharacters } from "node:util";
import { readLog } from "../../../tasks/queue/log.ts";
import { findTask, logPath } from "../../../tasks/queue/records.ts";
import { command } from "../../command.ts";
import { printableLines } from "../../output.ts";
import { TASK_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Print what a task's agent has printed, and what rimz did around it",
  args: { id: TASK_ARG },
  flags: { follow: { describe: "Go on until the task has ended", alias: "f" } },
  async run({ args, flags: { follow }, format, open }) {
    const context = await open("read", { lenient: true });
    const { id } = findTask(context, args.id);
    let log = "";
    for await (const text of readLog(context, id, { follow })) {
      if (format !== "text") log += text;
      else process.stdout.write(process.stdout.isTTY ? printableLines(stripVTControlCharacters(text)) : text);
    }
    return { data: { id, path: logPath(context.repo, id), log } };
  },
});
