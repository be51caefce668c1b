// Which channel a command means when a team or a layout may be in several.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { checkChannel } from "../../launch/request.ts";
import { findSite } from "../../launch/site.ts";
import { enclosingRoom } from "../../room/client.ts";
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

/** The channel of the caller's pane, else of the folder that the caller stands in. */
export async function ownChannel(): Promise<string | undefined> {
  return (enclosingRoom() && process.env.RIMZ_CHANNEL) || (await findSite({})).channel;
}

/** The items of the caller's own channel, else of the only one. */
export async function inOneChannel<T extends { channel: string }>(items: T[], team: string): Promise<T[]> {
  const channels = [...new Set(items.map(({ channel }) => channel))];
  if (channels.length <= 1) return items;
  const own = await ownChannel();
  if (own && channels.includes(own)) return items.filter(({ channel }) => channel === own);
  throw new RimzError(
    "AMBIGUOUS_REF",
    `team \`${team}\` is on ${channels.map((channel) => `#${channel}`).join(" and ")}`,
    `name the channel, as in ${shellLine([`${team}#${channels[0]}`])}`,
  );
}
