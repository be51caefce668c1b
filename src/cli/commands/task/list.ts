import { listTasks } from "../../../tasks/queue/records.ts";
import { viewsOf } from "../../../tasks/queue/view.ts";
import { command } from "../../command.ts";
import { taskTable } from "../../tasks/tables.ts";

export default command({
  summary: "List this repository's tasks, oldest first",
  async run({ open }) {
    const context = await open("read", { lenient: true });
    const tasks = viewsOf(context.repo, listTasks(context));
    return { data: { tasks }, text: taskTable(tasks) };
  },
});
