import { stringify } from "smol-toml";
import { valueAt } from "../../../config/change.ts";
import { inline } from "../../../config/edit.ts";
import { loadConfig } from "../../../config/load.ts";
import { isTable } from "../../../config/shape.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Print a setting, or all of them, with defaults filled in",
  args: { key: { describe: "A dotted key or table", takes: "optional", complete: "config-key" } },
  examples: [["rimz config get agents.worktree.dir", "Where new trees go"]],
  async run({ args: { key }, reporter }) {
    const config = await loadConfig(reporter);
    const value = key === undefined ? config : valueAt(config, key);
    return { data: { key: key ?? null, value: value ?? null }, text: describe(value) };
  },
});

function describe(value: unknown): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  return isTable(value) ? stringify(value).trimEnd() : inline(value);
}
