import { viewsOf } from "../../../tasks/queue/view.ts";
import { waitForTasks } from "../../../tasks/queue/wait.ts";
import { command } from "../../command.ts";
import { TIMEOUT_FLAG, timeoutOf } from "../../room/ask.ts";
import { taskTable } from "../../tasks/tables.ts";

export default command({
  summary: "Wait until tasks have ended, and exit 1 unless all are done",
  args: { id: { describe: "By default, every task", takes: "many", complete: "task" } },
  flags: { timeout: TIMEOUT_FLAG },
  async run({ args: { id: ids }, flags: { timeout }, open }) {
    const context = await open("read");
    const tasks = viewsOf(context.repo, await waitForTasks(context, ids, timeoutOf(timeout)));
    return { data: { tasks }, text: taskTable(tasks), exitCode: tasks.every(({ state }) => state === "done") ? 0 : 1 };
  },
});
