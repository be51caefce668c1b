import { retryTask } from "../../../tasks/queue/control.ts";
import { viewOf } from "../../../tasks/queue/view.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { TASK_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "Queue a task again, in the tree that it left, with the tasks that were to follow it",
  args: { id: TASK_ARG },
  async run({ args: { id }, open }) {
    const context = await open("read");
    const tasks = await retryTask(context, id);
    const queued = tasks.map((task) => task.id);
    const text = receipt(`queued ${queued.join(", ")}`, [["next", `rimz task log ${queued[0]} --follow`]]);
    return { data: { ...viewOf(context.repo, tasks[0]!), queued }, text };
  },
});
