import { toRimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { printable } from "../../../base/text.ts";
import { setValue } from "../../../config/change.ts";
import { inline } from "../../../config/edit.ts";
import { configPath, loadConfig } from "../../../config/load.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Change a setting, keeping the rest of the file and its comments",
  args: {
    key: { describe: "A dotted key", complete: "config-key" },
    value: { describe: "Text, or a TOML number, boolean or list" },
  },
  examples: [["rimz config set agents.worktree.base fresh", "Branch from the fetched trunk"]],
  async run({ args: { key, value: written }, reporter }) {
    const value = await setValue(key, written);
    await loadConfig(reporter).catch((error: unknown) => reporter.warn(toRimzError(error).message));
    return {
      data: { key, value, path: configPath() },
      text: printable(`set ${key} = ${inline(value)} in ${shortPath(configPath())}`),
    };
  },
});
