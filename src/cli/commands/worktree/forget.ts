import { RimzError } from "../../../base/errors.ts";
import { formatBytes, plural } from "../../../base/text.ts";
import { spendReserveIfFull } from "../../../worktree/register/disk-reserve.ts";
import { forgetSaved } from "../../../worktree/undo/expiry.ts";
import { findAllSaved } from "../../../worktree/undo/find.ts";
import { listSaved } from "../../../worktree/undo/records.ts";
import { command } from "../../command.ts";
import { fileList } from "../../worktree/receipts.ts";

export default command({
  summary: "Delete what was saved of removed trees, for good",
  args: {
    name: {
      describe: "A tree's name, for all its removals, or the id of one",
      takes: "many",
      complete: "removed-tree",
    },
  },
  flags: {
    all: { describe: "Every removal that `restore` lists" },
    yes: { describe: "Do not ask first", alias: "y" },
  },
  examples: [["rimz worktree forget spike", "Free the disk that its restore records take"]],
  progress: "forgetting",
  async run({ args, flags, reporter, open }) {
    if (flags.all === args.name.length > 0)
      throw new RimzError("USAGE", "forget takes either names or --all", "`rimz worktree restore` lists what is saved");
    const context = await open("change", { lenient: true });
    const named = args.name.flatMap((name) => findAllSaved(context, name).map(({ id }) => id));
    const records = listSaved(context).filter(({ id }) => flags.all || named.includes(id));

    if (records.length > 0 && !flags.yes) {
      const files = [...new Set(records.flatMap(({ record }) => record.saved))];
      const what = `${plural(records.length, "restore record")}${files.length > 0 ? `, with ${fileList(files)}` : ""}`;
      if (!reporter.confirm)
        throw new RimzError(
          "NEEDS_CONFIRMATION",
          `this would delete ${what}, for good`,
          "add --yes if that is what you want",
        );
      if (!(await reporter.confirm(`Delete ${what}? That cannot be undone.`))) return { text: "nothing forgotten" };
    }
    spendReserveIfFull(context.repo);
    const { ids, bytes } = await forgetSaved(context, records);
    return {
      data: { forgotten: ids, bytes },
      text: `forgot ${plural(ids.length, "restore record")} · ${formatBytes(bytes)}`,
    };
  },
});
