// Moves the launch and tab records of renamed trees to their new channels. It goes by the markers, so it can be repeated,
// and catches up with a rename that was killed, or made out of this room's sight.
import type { Reporter } from "../../base/reporter.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { treeAround } from "../../room/client.ts";
import { renamedChannel } from "../../room/model/address.ts";
import { roomPaths } from "../../room/paths.ts";
import { moveTab, readTabs, type SavedTab } from "../../room/saved-tabs.ts";
import { treeWithId } from "../../worktree/tree/trees.ts";
import { forgetLaunch, readLaunches, saveLaunch } from "./record.ts";

export function followRenames(room: string, reporter: Reporter): void {
  const { folder } = roomPaths(room);
  for (const tab of readTabs(folder, reporter)) {
    const moved = afterRename(tab);
    if (moved) moveTab(folder, tab, moved);
  }
  for (const launch of readLaunches(room, reporter)) {
    const moved = afterRename(launch);
    if (moved) saveLaunch(room, moved);
    if (moved && moved.channel !== launch.channel) forgetLaunch(room, launch);
  }
}

function afterRename<R extends Pick<SavedTab, "channel" | "cwd" | "tree">>(record: R): R | undefined {
  const { channel, cwd, tree } = record;
  if (!tree?.id) return undefined;
  const path = treeAround(cwd);
  const adminDir = path && gitDirOf(path);
  const name = adminDir && treeWithId(adminDir, tree.id)?.name;
  if (!name || name === tree.name) return undefined;
  return { ...record, channel: renamedChannel(channel, tree.name, name), tree: { ...tree, name } };
}
