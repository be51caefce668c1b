import { join } from "node:path";
import { ageOf } from "../../../base/duration.ts";
import { RimzError } from "../../../base/errors.ts";
import { entryAt } from "../../../base/files.ts";
import { shortPath } from "../../../base/paths.ts";
import { restoreTree } from "../../../worktree/restore/restore.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import { expiryOf } from "../../../worktree/undo/expiry.ts";
import { findSaved } from "../../../worktree/undo/find.ts";
import { listSaved } from "../../../worktree/undo/records.ts";
import { command } from "../../command.ts";
import { nextLine, receipt, type Result } from "../../output.ts";
import { table } from "../../table.ts";
import { fileList } from "../../worktree/receipts.ts";

export default command({
  summary: "Undo a removal; with no name, list what can come back",
  args: {
    name: { describe: "The tree's name, or the id of one removal", takes: "optional", complete: "removed-tree" },
  },
  flags: { as: { describe: "Restore it under another name", value: "NAME" } },
  examples: [["rimz worktree restore spike", "Its commits, index, edits and saved files"]],
  progress: "reading the restore records",
  async run({ args, flags, open }) {
    const context = await open("change", { lenient: true });
    if (args.name === undefined && flags.as !== undefined)
      throw new RimzError("USAGE", "--as needs a tree to restore", "rimz worktree restore NAME --as NEW-NAME");
    if (args.name === undefined) return listRestorable(context);

    const { tree, branch, head, record } = await restoreTree(context, findSaved(context, args.name), flags.as);
    return {
      data: { name: tree.name, path: tree.path, branch, head, restored: record.saved },
      text: receipt(`restored ${tree.name}`, [
        ["path", shortPath(tree.path)],
        ["branch", `${branch ?? "detached"} at ${head.slice(0, 7)}`],
        ["files", fileList(record.saved)],
        ["to rebuild", fileList(record.unsaved.filter((folder) => !entryAt(join(tree.path, folder))))],
        ["next", `rimz worktree cd ${tree.name}`],
      ]),
    };
  },
});

function listRestorable(context: Context): Result {
  const restorable = listSaved(context).map((one) => {
    const { id, record } = one;
    const { name, kind, path, branch, head, saved, unsaved, removed_at: removedAt } = record;
    const expiresAt = expiryOf(context, one)?.toISOString() ?? null;
    return { id, name, kind, path, branch, head, saved, unsaved, removedAt, expiresAt };
  });
  if (restorable.length === 0) return { data: { restorable }, text: "nothing to restore" };
  // An id is long, and needed only to tell namesakes apart.
  const showsIds = new Set(restorable.map(({ name }) => name)).size < restorable.length;
  const rows = restorable.map(({ id, name, kind, branch, saved, removedAt, expiresAt }) => {
    const age = ageOf(removedAt);
    const kept = expiresAt ? `until ${expiresAt.slice(0, 10)}` : "until forgotten";
    return [
      name,
      branch ?? "(detached)",
      `${kind} ${age} ago`,
      saved.length > 0 ? String(saved.length) : "-",
      kept,
      showsIds ? id : "",
    ];
  });
  return {
    data: { restorable },
    text: `${table(["TREE", "BRANCH", "WHEN", "FILES", "KEPT", showsIds ? "ID" : ""], rows)}\n\n${nextLine(`rimz worktree restore ${showsIds ? "ID" : "TREE"}`)}`,
  };
}
