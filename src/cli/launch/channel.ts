// Which channel a command means when a team or a layout may be in several.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { realFolder } from "../../base/working-folder.ts";
import { findLaunchContext } from "../../launch/launch-context.ts";
import { checkChannel } from "../../launch/request.ts";
import { enclosingRoom, findRoomRoot, treeAround } from "../../room/client.ts";
import type { Flag, FlagValues } from "../command.ts";

export const TEAM_ARG = { describe: "TEAM, or TEAM#CHANNEL where it is in several", complete: "team" } as const;

export const WHERE_FLAGS = {
  worktree: { describe: "The team in this tree", value: "NAME", alias: "w", complete: "tree" },
  channel: { describe: "The team on this channel", value: "CHANNEL" },
} as const satisfies Record<string, Flag>;

export function readTeamAddress(written: string, flags: FlagValues<typeof WHERE_FLAGS>) {
  const [team = "", suffix] = written.split(/#(.*)/s);
  const channel = suffix ?? flags.channel ?? flags.worktree;
  return { team, channel: channel === undefined ? undefined : checkChannel(channel) };
}

interface OnChannel {
  channel: string;
  cwd: string;
}

/** The items of one channel: the named one, else the caller's own, else the only one. From a tree, only its own count. */
export async function inOneChannel<T extends OnChannel>(
  items: T[],
  team: string,
  named: string | undefined,
): Promise<T[]> {
  const { tree, channel: own } = named === undefined ? await whereabouts() : { tree: undefined, channel: named };
  const inReach = tree === undefined ? items : items.filter(({ cwd }) => treeAround(cwd) === tree);
  if (items[0] && inReach.length === 0) {
    throw new RimzError(
      "NOT_FOUND",
      `team \`${team}\` is not in this tree, ${tree}`,
      `to reach it elsewhere, name its channel, as in ${shellLine([`${team}#${items[0].channel}`])}`,
    );
  }
  const channels = [...new Set(inReach.map(({ channel }) => channel))];
  if (channels.length <= 1) return inReach;
  if (own && channels.includes(own)) return inReach.filter(({ channel }) => channel === own);
  throw new RimzError(
    "AMBIGUOUS_REF",
    `team \`${team}\` is on ${channels.map((channel) => `#${channel}`).join(" and ")}`,
    `name the channel, as in ${shellLine([`${team}#${channels[0]}`])}`,
  );
}

/** The tree and channel of the caller's pane, else of the folder that the caller stands in. */
async function whereabouts(): Promise<{ tree: string | undefined; channel: string | undefined }> {
  const { RIMZ_CHANNEL, RIMZ_WORKTREE_PATH } = process.env;
  const room = await findRoomRoot();
  const inPane = enclosingRoom() === room;
  return {
    tree: (inPane && RIMZ_WORKTREE_PATH) || treeAround(realFolder()),
    channel: (inPane && RIMZ_CHANNEL) || (await findLaunchContext({ room })).channel,
  };
}
