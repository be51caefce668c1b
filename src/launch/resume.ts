// Going back to recorded launches: reopening them, and restarting one agent in its conversation.
import { loadCatalog } from "../agents/catalog.ts";
import { RimzError, suggest } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import type { Reporter } from "../base/reporter.ts";
import { shellLine } from "../base/text.ts";
import type { Config } from "../config/load.ts";
import type { PaneInfo } from "../room/protocol.ts";
import { chooseIsolation } from "../sandbox/choice.ts";
import { prepareIsolation } from "../sandbox/preflight.ts";
import { standingPlace } from "./place.ts";
import { belongsTo, type LaunchRecord, membersOf, readLaunches, saveLaunch } from "./record.ts";
import { castFor, type LaunchRequest } from "./request.ts";
import { drawUpRoster } from "./roster.ts";
import { savedMember } from "./seats.ts";
import { findSite } from "./site.ts";
import { prepareSeat } from "./start.ts";

export interface Scope {
  room: string;
  channel?: string | undefined;
  tree?: string | undefined;
  team?: string | undefined;
}

/** The launches in scope whose folder, and tree, are still there. Throws NOT_FOUND if there are none. */
export async function findResumable({ room, channel, tree, team }: Scope, reporter: Reporter): Promise<LaunchRecord[]> {
  const all = readLaunches(room, reporter).filter(
    (past) => !past.headless && (!team || membersOf(past, team).length > 0),
  );
  const wanted = all.filter(
    (past) => (!channel || [past.channel, past.tree?.name].includes(channel)) && (!tree || past.tree?.name === tree),
  );
  const standing = await stillStanding(wanted);
  if (standing.length > 0) return standing;

  const nothing = `nothing to resume${team ? ` of team \`${team}\`` : ""}${(channel ?? tree) ? ` on #${channel ?? tree}` : ""}`;
  const gone = wanted.at(-1)?.tree?.name;
  if (gone) {
    const hint = `bring it back with \`${shellLine(["rimz", "worktree", "restore", gone])}\`, then resume`;
    throw new RimzError("NOT_FOUND", `${nothing}: worktree \`${gone}\` has been removed`, hint);
  }
  const advice = `start one with \`rimz ${team ? `teams ${team}` : "agents SPEC"} -w NAME\``;
  const known = all.map((past) => `#${past.channel}`);
  throw new RimzError("NOT_FOUND", nothing, channel ? suggest(`#${channel}`, known, advice) : advice);
}

export async function stillStanding(launches: LaunchRecord[]): Promise<LaunchRecord[]> {
  const standing: LaunchRecord[] = [];
  for (const past of launches)
    if (entryAt(past.cwd) && belongsTo(past, (await findSite({ root: past.cwd })).tree)) standing.push(past);
  return standing;
}

/** The request that opens a recorded launch again, as today's config defines its layout. */
export function reopening(room: string, { spec, key, channel, cwd, tree }: LaunchRecord): LaunchRequest {
  return {
    spec,
    key,
    room,
    channel,
    root: cwd,
    tree: tree ? { name: tree.name } : undefined,
    resume: true,
    args: [],
    isolation: {},
  };
}

/** The command that puts a pane's agent back into its conversation, if its launch was recorded. */
export async function restartArgv(room: string, pane: PaneInfo, config: Config, reporter: Reporter) {
  const past = readLaunches(room, reporter, pane.channel).find(({ key }) => key === pane.key);
  if (!past) return undefined;
  const request = { ...reopening(room, past), tree: undefined };
  const cast = castFor(await loadCatalog(config, reporter), request);
  const site = await findSite(request);
  if (!belongsTo(past, site.tree)) return undefined;
  const choice = chooseIsolation({ mode: site.tree ? undefined : "host" }, config.isolation, site.adminDir);
  const isolation = await prepareIsolation(choice, { settings: config.isolation, reporter, inTree: true });
  const job = { request, cast, site, isolation, config, reporter };
  const place = await standingPlace(job);
  try {
    const { seats } = drawUpRoster(job, place, []);
    const seat = seats.find(({ handle, kind }) => handle === pane.handle && kind?.name === pane.agent?.kind);
    if (!seat) return undefined;
    const members = past.members.map((member) => (member.handle === seat.handle ? savedMember(seat) : member));
    saveLaunch(room, { ...past, members });
    return prepareSeat(job, place, seat).argv;
  } finally {
    place.release();
  }
}
