// Moves the panes of a renamed tree to its new channel. The room reads that from the marker, so it needs no word from a
// rename, which may have been killed, or made from another room.
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { MARKER_FILE } from "../../git/trust.ts";
import { treeWithId } from "../../worktree/tree/trees.ts";
import { logError } from "../log.ts";
import { renamedChannel } from "../model/address.ts";
import type { Room } from "../model/room.ts";
import type { Tab } from "../model/tab.ts";

/** When the marker of each tab's tree had last been written. */
const seen = new WeakMap<Tab, number | undefined>();

export function moveRenamedPanes(room: Room): void {
  for (const tab of room.tabs) {
    try {
      follow(room, tab);
    } catch (error) {
      logError(error);
    }
  }
}

function follow(room: Room, tab: Tab): void {
  const { tree } = tab.focused;
  const writtenAt = tree && entryAt(join(tree.adminDir, MARKER_FILE))?.ctimeMs;
  if (!tree?.id || seen.get(tab) === writtenAt) return;
  seen.set(tab, writtenAt);
  const marker = treeWithId(tree.adminDir, tree.id)?.marker;
  if (!marker?.renamed || marker.name === tree.name) return;

  const { name, branch } = marker;
  const from = tab.channel;
  tab.channel = renamedChannel(from, tree.name, name);
  for (const pane of tab.panes) {
    const env = { ...pane.spec.env, RIMZ_WORKTREE_NAME: name, RIMZ_WORKTREE_BRANCH: branch ?? "" };
    pane.channel = tab.channel;
    pane.tree = { ...tree, name, branch };
    pane.spec = { ...pane.spec, env };
    room.announce({ type: "pane.renamed", pane: pane.id, handle: pane.handle, channel: pane.channel, from });
  }
  room.recorder.noteRenamed(tab);
  room.events.emit("renamed", tab.panes, from);
  room.arrange();
}
