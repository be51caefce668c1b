import { shortPath } from "../../../base/paths.ts";
import { printable } from "../../../base/text.ts";
import { setValue } from "../../../config/change.ts";
import { inline } from "../../../config/edit.ts";
import { command } from "../../command.ts";
import { REPO_FLAG, repositoryToChange, warnIfOverruled } from "../../settings/change.ts";

export default command({
  summary: "Change a setting, keeping the rest of the file and its comments",
  args: {
    key: { describe: "A dotted key", complete: "config-key" },
    value: { describe: "Text, or a TOML number, boolean or list" },
  },
  flags: { repo: REPO_FLAG },
  examples: [
    ["rimz config set agents.worktree.base fresh", "Branch from the fetched trunk"],
    ["rimz config set --repo agents.worktree.sync true", "Install dependencies, in this repository alone"],
  ],
  async run(invocation) {
    const { key, value: written } = invocation.args;
    const { value, path } = await setValue(key, written, await repositoryToChange(invocation));
    await warnIfOverruled(invocation, key);
    return { data: { key, value, path }, text: printable(`set ${key} = ${inline(value)} in ${shortPath(path)}`) };
  },
});
