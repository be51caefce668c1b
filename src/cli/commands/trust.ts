import { RimzError } from "../../base/errors.ts";
import { shortPath } from "../../base/paths.ts";
import { silent } from "../../base/reporter.ts";
import { printable } from "../../base/text.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { loadConfigOrDefaults, previewConfig } from "../../config/load.ts";
import { acceptedText, acceptText, currentText, projectFilePath } from "../../config/project-file.ts";
import { currentTry } from "../../git/try-record.ts";
import { openToRead } from "../../worktree/open.ts";
import { command } from "../command.ts";
import { describeDeletions, showText } from "../settings/review.ts";

export default command({
  summary: "Show the repository's .rimz.toml, or what changed in it, and put it in force if you accept",
  flags: {
    yes: { describe: "Do not ask first", alias: "y" },
    revoke: { describe: "Put what you accepted out of force" },
  },
  examples: [["rimz trust", "After a clone, or a pull that changed the file"]],
  async run({ flags, format, reporter }) {
    if (flags.yes && flags.revoke)
      throw new RimzError("USAGE", "--yes and --revoke do not go together", "leave one out");
    const repo = await openToRead(workingFolder(), reporter);
    const path = projectFilePath(repo);
    const shown = printable(shortPath(path));
    const result = (outcome: string, text: string | undefined, line: string) => ({
      data: { path, outcome, text: text ?? null },
      text: line,
    });
    if (flags.revoke) {
      await acceptText(repo, undefined);
      return result("revoked", undefined, `${shown} is not in force`);
    }

    const tried = currentTry(repo);
    if (tried) {
      const hint = "run `rimz worktree try --back` first";
      throw new RimzError(
        "USAGE",
        `the main checkout is trying ${tried.name}, and a tree's .rimz.toml never counts`,
        hint,
      );
    }
    const [accepted, text] = [acceptedText(repo), currentText(repo)];
    if (text === undefined && accepted === undefined)
      throw new RimzError(
        "NOT_FOUND",
        repo.bare ? "a bare repository has no main checkout to hold a .rimz.toml" : `there is no ${path}`,
        "for settings of your own in this repository, use `rimz config set --repo KEY VALUE`",
      );
    if (text === accepted) return result("unchanged", text, `${shown} is in force as it stands`);

    if (format === "text") {
      const state = text === undefined ? " is gone" : accepted === undefined ? "" : " has changed";
      reporter.say(`${shown}${state}:\n\n${await showText(accepted, text ?? "")}\n`);
    }
    const after = await previewConfig(repo, text, reporter);
    for (const line of describeDeletions(await loadConfigOrDefaults(repo, silent), after))
      reporter.warn(printable(line));
    if (!flags.yes) {
      if (!reporter.confirm)
        throw new RimzError("NEEDS_CONFIRMATION", `${path} needs your acceptance`, "read it, then add --yes");
      const question = text === undefined ? "Drop its settings?" : "Its commands will run as you. Accept it?";
      if (!(await reporter.confirm(question))) return { text: "nothing changed" };
    }
    await acceptText(repo, text);
    return text === undefined
      ? result("revoked", text, `${shown} is not in force`)
      : result("accepted", text, `accepted ${shown}`);
  },
});
