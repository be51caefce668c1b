import { diffCandidate } from "../../../swarm/diff.ts";
import { findCandidate } from "../../../swarm/find.ts";
import { labelOf } from "../../../swarm/records.ts";
import { command } from "../../command.ts";
import { CANDIDATE_ARG } from "../../swarm/arguments.ts";
import { diffResult, PATHS_ARG, pathspecsOf } from "../../worktree/patch.ts";

export default command({
  summary: "Show a candidate's work against the swarm's base",
  args: { id: CANDIDATE_ARG, path: PATHS_ARG },
  flags: { stat: { describe: "Show only how much each file changed" } },
  examples: [["rimz swarm diff c2", "What merging c2 would bring"]],
  progress: "comparing",
  async run({ args, flags: { stat }, format, open }) {
    const context = await open("read", { lenient: true });
    const { race, candidate } = await findCandidate(context, args.id);
    const paths = pathspecsOf(args.path, [context.repo.checkout]);
    const diff = await diffCandidate(context.repo, race, candidate, { stat, paths });
    return diffResult(labelOf(race, candidate), diff, { format, stat });
  },
});
