import { RimzError } from "../../../base/errors.ts";
import { command } from "../../command.ts";
import { LAUNCH_FLAGS, PROMPT_ARG } from "../../launch/flags.ts";
import { runLaunch } from "../../launch/run.ts";

export default command({
  group: "Launch agents, editors and shells side by side, and look after them",
  summary: "Open a layout; with none, list the agents",
  args: {
    layout: {
      describe: "Such as claude or vim,codex+term: `,` splits columns, `+` tiles rows, `/` stacks",
      takes: "optional",
      complete: "layout",
    },
    prompt: PROMPT_ARG,
  },
  flags: LAUNCH_FLAGS,
  passthrough: "AGENT ARGS",
  examples: [
    ["rimz agents vim,codex+term -w feat-a", "An editor, an agent and a shell in a tree of their own"],
    ['rimz agents claude,codex "fix the flaky test" -w', "A pair in a tree with a generated name"],
    ["rimz agents codex --from-pr 42", "An agent on a pull request"],
    ['rimz agents claude-plan "explain the cache" -p', "One answer, on stdout"],
  ],
  async run(invocation) {
    const { args, flags, passthrough, format, reporter } = invocation;
    if (args.layout !== undefined)
      return runLaunch({ spec: args.layout, prompt: args.prompt, flags, passthrough, format }, reporter);
    if (Object.values(flags).some(Boolean) || passthrough.length > 0)
      throw new RimzError("USAGE", "a launch needs a layout", "put it first, as in `rimz agents claude -w NAME`");
    return (await import("./list.ts")).default.run(invocation);
  },
});
