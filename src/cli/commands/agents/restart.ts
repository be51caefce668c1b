import { restartArgv } from "../../../launch/resume/restart.ts";
import { findRoomRoot } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout, panesResult } from "../../room/ask.ts";

export default command({
  summary: "Start an agent again in the same pane and conversation",
  args: { address: ADDRESS_ARG },
  examples: [["rimz agents restart @coder", "After an upgrade of its CLI, or a change to its profile"]],
  async run({ args: { address }, format, reporter }) {
    const addressed = (await askAbout("pane.resolve", { address })).panes;
    const agents = addressed.filter(({ agent }) => agent);
    // With no agent there, the room's own refusal is the one to give.
    if (agents.length === 0) await askAbout("agent.restart", { address });

    const room = await findRoomRoot();
    const restarts = [];
    for (const pane of agents) restarts.push({ address: pane.id, argv: await restartArgv(room, pane, reporter) });
    const results = await Promise.all(restarts.map((restart) => askAbout("agent.restart", restart)));
    return panesResult("restarted", { panes: results.flatMap(({ panes }) => panes) }, { format, reporter });
  },
});
