import { ownProgram } from "../../base/paths.ts";
import { command } from "../command.ts";

export default command({
  summary: "Serve an agent the tools `message` and `agents`, over MCP on stdio",
  examples: [
    ["claude mcp add rimz -- rimz mcp", "For an agent that you start by hand; a launch of several needs none"],
  ],
  async run() {
    const [, script] = ownProgram("mcp");
    await import(script);
  },
});
