import { findSwarm } from "../../../swarm/find.ts";
import { command } from "../../command.ts";
import { SWARM_ARG } from "../../swarm/arguments.ts";
import { follow } from "../../swarm/follow.ts";

export default command({
  summary: "Return to a swarm's dashboard, and wait for its verdict",
  args: { id: SWARM_ARG },
  async run({ args, format, open }) {
    const context = await open("read", { lenient: true });
    return follow(context, (await findSwarm(context, args.id)).race.id, format, "read");
  },
});
