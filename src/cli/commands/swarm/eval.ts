import { RimzError } from "../../../base/errors.ts";
import { abortOnInterrupt } from "../../../base/interrupts.ts";
import { evaluateSwarm, regradeSwarm } from "../../../swarm/evaluate.ts";
import { findSwarm } from "../../../swarm/find.ts";
import { viewOf } from "../../../swarm/view.ts";
import { command } from "../../command.ts";
import { SWARM_ARG } from "../../swarm/arguments.ts";
import { swarmResult } from "../../swarm/results-table.ts";

export default command({
  summary: "Show a swarm's scores, term by term, and its winner",
  args: { id: SWARM_ARG },
  flags: {
    "re-run": { describe: "Test every tree again, as it stands now" },
    "test-cmd": { describe: "With --re-run: judge by this command from now on", value: "CMD" },
  },
  examples: [["rimz swarm eval --re-run", "After a flaky test, or a fix by hand in a candidate's tree"]],
  async run({ args, flags: { "re-run": again, "test-cmd": testCommand }, open }) {
    if (testCommand !== undefined && !again) throw new RimzError("USAGE", "--test-cmd needs a new run", "add --re-run");
    const context = await open("change", { lenient: !again });
    const { race } = await findSwarm(context, args.id);
    if (!again) return swarmResult(viewOf(context.repo, await evaluateSwarm(context, race.id)));

    // The tests have process groups of their own, which Ctrl-C does not reach.
    const stopping = abortOnInterrupt();
    const swarm = await regradeSwarm(context, race.id, testCommand, stopping);
    return swarmResult(viewOf(context.repo, swarm));
  },
});
