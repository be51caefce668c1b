import { refreshSwarm } from "../../../swarm/refresh.ts";
import { startSwarm } from "../../../swarm/start.ts";
import { viewOf } from "../../../swarm/view.ts";
import { command } from "../../command.ts";
import { detached, follow } from "../../swarm/follow.ts";
import { ISOLATION_FLAGS, isolationFlags } from "../../tree-flags.ts";

export default command({
  group: "Race agents on one prompt, test each, and merge the winner",
  summary: "With a prompt, start a swarm and follow it",
  args: { prompt: { describe: "What to do, the same for every candidate" } },
  flags: {
    agents: { describe: "Kinds, profiles or configured commands, with commas between", value: "A,B" },
    count: { describe: "How many candidates, taking the agents in turn", value: "N", alias: "n" },
    "test-cmd": { describe: "The shell command that judges each tree", value: "CMD" },
    "coverage-cmd": { describe: "A shell command that prints a coverage percentage", value: "CMD" },
    base: { describe: "Branch from this: head, fresh, any ref or a tree", value: "REF", complete: "base" },
    "idle-timeout": { describe: "End an agent that is idle for this long", value: "DURATION" },
    "test-timeout": { describe: "End tests that run for this long", value: "DURATION" },
    detach: { describe: "Start the candidates and return" },
    ...ISOLATION_FLAGS,
  },
  examples: [
    ["rimz swarm 'fix the race' --agents claude-auto,codex-auto --test-cmd 'npm test'", "Two agents, one winner"],
    ["rimz swarm 'fix the race' -n 4 --agents codex-auto --test-cmd pytest --detach", "Four tries by one agent"],
  ],
  async run({ args: { prompt }, flags, format, reporter, open }) {
    const context = await open("change");
    const { id } = await startSwarm(context, {
      prompt,
      agents: (flags.agents ?? "").split(",").flatMap((name) => name.trim() || []),
      count: flags.count,
      testCommand: flags["test-cmd"] ?? "",
      coverageCommand: flags["coverage-cmd"],
      base: flags.base,
      idleTimeout: flags["idle-timeout"],
      testTimeout: flags["test-timeout"],
      isolation: isolationFlags(flags),
    });
    reporter.endProgress();
    return flags.detach
      ? detached(viewOf(context.repo, await refreshSwarm(context, id)))
      : follow(context, id, format, "change");
  },
});
