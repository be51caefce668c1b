import { runUsersTool } from "../../../base/child/users-tool.ts";
import { RimzError } from "../../../base/errors.ts";
import { shellLine } from "../../../base/text.ts";
import { fileToEdit } from "../../../config/change.ts";
import { command } from "../../command.ts";
import { REPO_FLAG, repositoryToChange } from "../../settings/change.ts";

export default command({
  summary: "Open the settings in $VISUAL or $EDITOR, and check them afterwards",
  flags: { repo: REPO_FLAG },
  examples: [["rimz config edit --repo", "Your own settings for this repository"]],
  async run(invocation) {
    const editor = process.env.VISUAL || process.env.EDITOR || (invocation.reporter.confirm && "vi");
    if (!editor)
      throw new RimzError("USAGE", "`rimz config edit` needs a terminal", "in a script, use `rimz config set`");
    const path = await fileToEdit(await repositoryToChange(invocation));
    const exitCode = runUsersTool(`${editor} ${shellLine([path])}`);
    if (exitCode !== 0)
      throw new RimzError("ERROR", `\`${editor}\` exited with ${exitCode}`, `set $VISUAL, or open ${path} yourself`);
    await invocation.config();
    return { data: { path } };
  },
});
