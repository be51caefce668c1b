import { printable } from "../../../base/text.ts";
import { findChosenCandidate } from "../../../swarm/find.ts";
import { mergeCandidate } from "../../../swarm/merge.ts";
import { labelOf } from "../../../swarm/records.ts";
import { withRoot } from "../../advice.ts";
import { command } from "../../command.ts";
import { CANDIDATE_ARG } from "../../swarm/arguments.ts";

export default command({
  summary: "Merge a candidate into the main checkout's branch",
  args: { id: CANDIDATE_ARG },
  flags: {
    squash: { describe: "Make one commit of it" },
    autostash: { describe: "Carry uncommitted changes across the merge instead of refusing" },
  },
  examples: [["rimz swarm merge c2 --squash", "Take c2's work as one commit"]],
  progress: "merging",
  async run({ args, flags, open }) {
    const context = await open("change", { lenient: true });
    const { race, candidate } = await findChosenCandidate(context, args.id);
    const merged = await mergeCandidate(context, race.id, candidate.name, flags);
    const { outcome, destination, head } = merged;
    const name = labelOf(race, candidate);
    const said =
      outcome === "already-merged"
        ? `${destination} already has the work of ${name}`
        : `${outcome} ${name} into ${destination}, now at ${head.slice(0, 7)}`;
    return {
      data: { task: race.id, candidate: candidate.name, ...merged },
      text: printable(withRoot(`${said}; \`rimz swarm purge ${race.id}\` clears up`)),
    };
  },
});
