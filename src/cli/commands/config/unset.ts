import { shortPath } from "../../../base/paths.ts";
import { printable } from "../../../base/text.ts";
import { unsetValue } from "../../../config/change.ts";
import { command } from "../../command.ts";
import { REPO_FLAG, repositoryToChange, warnIfOverruled } from "../../settings/change.ts";

export default command({
  summary: "Take a setting back, keeping the rest of the file and its comments",
  args: { key: { describe: "A dotted key or table", complete: "config-key" } },
  flags: { repo: REPO_FLAG },
  examples: [["rimz config unset agents.worktree.base", "Go back to the default"]],
  async run(invocation) {
    const { key } = invocation.args;
    const path = await unsetValue(key, await repositoryToChange(invocation));
    await warnIfOverruled(invocation, key);
    return {
      data: { key, removed: path !== undefined, path: path ?? null },
      text: printable(path ? `unset ${key} in ${shortPath(path)}` : `${key} was not set there; nothing changed`),
    };
  },
});
