import { findCandidate, findSwarm, splitReference } from "../../../swarm/find.ts";
import { stopCandidates } from "../../../swarm/stop.ts";
import { viewOf } from "../../../swarm/view.ts";
import { command } from "../../command.ts";
import { swarmResult } from "../../swarm/results-table.ts";

export default command({
  summary: "End a swarm's running candidates, or one of them, and keep their work",
  args: { id: { describe: "A swarm's id, c2 or SWARM/c2; by default the latest swarm", takes: "optional" } },
  examples: [["rimz swarm stop c3", "Stop waiting for the slow one"]],
  async run({ args: { id }, reporter, open }) {
    const context = await open("change", { lenient: true });
    const one = id && splitReference(id).name ? await findCandidate(context, id) : undefined;
    const { race } = one ?? (await findSwarm(context, id));
    reporter.step("stopping");
    const swarm = await stopCandidates(context, race.id, one ? [one.candidate.name] : race.candidates);
    return { ...swarmResult(viewOf(context.repo, swarm)), exitCode: 0 };
  },
});
