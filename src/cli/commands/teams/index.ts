import { loadCatalog, requireSaved } from "../../../agents/catalog.ts";
import { RimzError } from "../../../base/errors.ts";
import { command } from "../../command.ts";
import { LAUNCH_FLAGS, PROMPT_ARG } from "../../launch/flags.ts";
import { runLaunch } from "../../launch/run.ts";

export default command({
  group: "Launch agents that have roles and know each other",
  summary: "Launch a team; with none, list the teams",
  args: { team: { describe: "A team's name", takes: "optional", complete: "team" }, prompt: PROMPT_ARG },
  flags: LAUNCH_FLAGS,
  passthrough: "AGENT ARGS",
  examples: [['rimz teams forge "add rate limiting" -w feat-b', "A planner, a coder and a reviewer in one tree"]],
  async run(invocation) {
    const { args, flags, passthrough, format, reporter, config } = invocation;
    if (args.team !== undefined) {
      requireSaved(await loadCatalog(await config(), reporter), args.team);
      return runLaunch({ spec: args.team, prompt: args.prompt, flags, passthrough, format }, reporter);
    }
    if (Object.values(flags).some(Boolean) || passthrough.length > 0)
      throw new RimzError("USAGE", "a launch needs a team", "put it first, as in `rimz teams forge -w NAME`");
    return (await import("./list.ts")).default.run(invocation);
  },
});
