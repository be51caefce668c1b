import { addTask } from "../../../tasks/queue/add.ts";
import { planTask } from "../../../tasks/queue/plan.ts";
import { viewOf } from "../../../tasks/queue/view.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { PROMPT_ARG, TASK_FLAGS, toAssignment } from "../../tasks/flags.ts";
import { dryRunOf } from "../../tasks/tables.ts";

export default command({
  summary: "Queue a prompt for an agent to work on in a tree of its own",
  args: { prompt: PROMPT_ARG },
  flags: {
    after: { describe: "Start from this task's work, once it is done", value: "ID", complete: "task" },
    ...TASK_FLAGS,
  },
  passthrough: "AGENT ARGS",
  examples: [
    ["rimz task add 'fix the flaky test' --agent claude", "Leave a tree to review"],
    ["rimz task add --file plan.md --agent codex --tries 3 --land", "Land it once the check passes"],
  ],
  async run({ args: { prompt }, flags, passthrough, open }) {
    const assignment = await toAssignment(prompt, flags, passthrough);
    const context = await open("read");
    const plan = await planTask(context, assignment, flags.after);
    if (flags["dry-run"]) return dryRunOf(plan.preview);
    const task = viewOf(context.repo, await addTask(context, plan));
    return {
      data: task,
      text: receipt(`queued ${task.id}`, [
        ["tree", task.tree],
        ["after", task.after],
        ["next", `rimz task log ${task.id} --follow`],
      ]),
    };
  },
});
