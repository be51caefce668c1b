import { shortPath } from "../../../base/paths.ts";
import { cancelTask } from "../../../tasks/queue/control.ts";
import { viewOf } from "../../../tasks/queue/view.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { TASK_ARG } from "../../tasks/flags.ts";

export default command({
  summary: "End a task, and those that follow it; its work stays in its tree",
  args: { id: TASK_ARG },
  progress: "cancelling",
  async run({ args: { id }, open }) {
    const context = await open("change", { lenient: true });
    const task = viewOf(context.repo, await cancelTask(context, id));
    const heading = task.state === "cancelled" ? `cancelled ${task.id}` : `${task.id} had ended already: ${task.state}`;
    return {
      data: task,
      text: receipt(heading, [
        ["kept", task.path && shortPath(task.path)],
        ["next", task.next],
      ]),
    };
  },
});
