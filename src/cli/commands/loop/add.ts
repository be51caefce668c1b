import { addLoop, planLoop } from "../../../tasks/loops/manage.ts";
import { viewOfLoop } from "../../../tasks/loops/records.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { PROMPT_ARG, TASK_FLAGS, toAssignment } from "../../tasks/flags.ts";
import { dryRunOf, nextOf, triggerOf } from "../../tasks/tables.ts";

const SIGNALS = ["worktree.created", "worktree.removed", "check.failed", "land.done"];

export default command({
  summary: "Add a task each time that a schedule or a signal says so",
  args: { name: { describe: "A name for the loop" }, prompt: PROMPT_ARG },
  flags: {
    every: { describe: "Fire at this interval, such as 6h", value: "DURATION" },
    cron: { describe: "Fire by this cron expression, in local time", value: "EXPR" },
    signal: {
      describe: `Fire on ${SIGNALS.join(", ")}, or a name given to \`events emit\``,
      value: "SIGNAL",
      complete: SIGNALS,
    },
    if: { describe: "Add no task unless this shell command exits 0", value: "CMD" },
    ...TASK_FLAGS,
  },
  passthrough: "AGENT ARGS",
  examples: [
    ["rimz loop add deps 'update one dependency' --agent claude --cron '0 3 * * 1-5'", "On weekdays at three"],
  ],
  async run({ args: { name, prompt }, flags, passthrough, open }) {
    const assignment = await toAssignment(prompt, flags, passthrough);
    const context = await open("read");
    const plan = await planLoop(context, { name, assignment, trigger: flags, guard: flags.if });
    if (flags["dry-run"]) return dryRunOf(plan.preview);
    const loop = viewOfLoop(await addLoop(context, plan));
    return {
      data: loop,
      text: receipt(`added loop ${name}`, [
        ["fires", triggerOf(loop)],
        ["if", loop.if],
        ["first", loop.next && nextOf(loop)],
        ["next", `to try it now: rimz loop run ${name}`],
      ]),
    };
  },
});
