// What `resume` needs after the room has gone. It lives under $RIMZ_HOME, out of any confined agent's reach, and
// holds neither the prompt nor the environment.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Reporter } from "../../base/reporter.ts";
import { digest } from "../../base/text.ts";
import { roomPaths } from "../../room/paths.ts";
import type { SavedTab } from "../../room/saved-tabs.ts";
import type { Tree } from "../../worktree/tree/trees.ts";

const SavedMember = v.object({
  /** Its name within the layout, which is its handle unless the channel already had that one. */
  name: v.string(),
  handle: v.string(),
  kind: v.nullable(v.string()),
  team: v.nullable(v.string()),
  conversation: v.object({ id: v.pipe(v.string(), v.uuid()), startedAt: v.string() }),
});
export type SavedMember = v.InferOutput<typeof SavedMember>;

const LaunchRecord = v.object({
  key: v.string(),
  channel: v.string(),
  spec: v.string(),
  model: v.nullable(v.string()),
  args: v.array(v.string()),
  headless: v.boolean(),
  cwd: v.string(),
  /** It was given `--isolation host`, which a launch outside a tree has nowhere else to record. */
  unconfined: v.optional(v.boolean()),
  tree: v.nullable(v.object({ name: v.string(), id: v.string(), repo: v.optional(v.string()) })),
  members: v.array(SavedMember),
  /** The ids of the conversations that this launch replaced in its tree, whose folders last as long as the tree. */
  formerConversations: v.optional(v.array(v.string())),
  launchedAt: v.string(),
});
export type LaunchRecord = v.InferOutput<typeof LaunchRecord>;

export const launchFormat = recordFormat("launch record", 1, LaunchRecord);

export const shortDigest = (text: string) => digest(text, 12);

export const launchesFolder = (roomFolder: string) => join(roomFolder, "launches");
const folderOf = (room: string) => launchesFolder(roomPaths(room).folder);

/** A later tree of the same name gets a file of its own, since the earlier one may yet be restored. */
function pathOf(room: string, { channel, key, tree }: LaunchRecord): string {
  const stem = join(folderOf(room), `${shortDigest(channel)}-${shortDigest(key)}`);
  const plain = `${stem}.json`;
  return !tree || launchFormat.tryRead(plain)?.tree?.id === tree.id ? plain : `${stem}-${shortDigest(tree.id)}.json`;
}

/** The room's launches, or one channel's, oldest first. */
export function readLaunches(room: string, reporter: Reporter, channel?: string): LaunchRecord[] {
  const prefix = channel === undefined ? "" : shortDigest(channel);
  return namesIn(folderOf(room))
    .filter((file) => file.startsWith(prefix) && file.endsWith(".json"))
    .flatMap((file) => launchFormat.tryRead(join(folderOf(room), file), reporter) ?? [])
    .sort((a, b) => a.launchedAt.localeCompare(b.launchedAt));
}

export function saveLaunch(room: string, record: LaunchRecord): void {
  const path = pathOf(room, record);
  // One that cannot be read may be a newer rimz's, and has been warned of already.
  if (!entryAt(path) || launchFormat.tryRead(path)) launchFormat.write(path, record);
}

export function forgetLaunch(room: string, record: LaunchRecord): void {
  rmSync(pathOf(room, record), { force: true });
}

/** The members of a team, or of a saved layout that was launched by itself. */
export function membersOf({ spec, members }: LaunchRecord, team: string): SavedMember[] {
  return members.filter((member) => member.team === team || spec === team);
}

/** A later tree of the same name is other work, and inherits no conversations. */
export function belongsTo({ tree: then }: Pick<SavedTab, "tree">, tree: Tree | undefined): boolean {
  return then?.id === null ? then.name === tree?.name : then?.id === tree?.marker.id;
}

/** Whether resuming `older` too would bring back nobody whom `newer` has not replaced. */
export function supersedes(newer: LaunchRecord, older: LaunchRecord): boolean {
  const agents = older.members.filter(({ kind }) => kind !== null);
  const replaced = ({ handle, conversation }: SavedMember) =>
    newer.members.some((member) => member.handle === handle || member.conversation.id === conversation.id);
  return older.key !== newer.key && (agents.length > 0 ? agents : older.members).every(replaced);
}
