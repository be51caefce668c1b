// What a launch may ask of members that are there already.
import { isDeepStrictEqual } from "node:util";
import { RimzError } from "../base/errors.ts";
import { processTable } from "../base/process-table/index.ts";
import { shellLine } from "../base/text.ts";
import { addressOf } from "../room/model/address.ts";
import type { PaneInfo } from "../room/protocol.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import type { Match } from "./match-previous.ts";

/** To a launch, a dead pane is a closed one. */
export function isLive({ exitCode }: PaneInfo): boolean {
  return exitCode === null;
}

/** Refuses, before any pane opens, what would not reach them. `open` are the room's panes at this moment. */
export function requireReachable(launch: CheckedLaunch, { commands, record, previous }: Match, open: PaneInfo[]): void {
  const { request, resolved } = launch;
  const staying = commands.flatMap((command) => {
    const pane = open.find(
      ({ key, channel, handle }) => key === record.key && channel === record.channel && handle === command.handle,
    );
    return pane && !startsAgain(launch, pane) ? { command, pane } : [];
  });

  const lead = staying.find(({ command }) => command.member === resolved.lead)?.pane;
  if (request.prompt && lead?.status === "exited") {
    throw new RimzError(
      "NO_LIVE_AGENT",
      `${addressOf(lead)} has quit to a shell, so it cannot take the prompt`,
      `${restartHint(lead)}; then launch again`,
    );
  }

  const changed =
    (request.model !== undefined && request.model !== previous?.model && "--model") ||
    (request.args.length > 0 && !isDeepStrictEqual(request.args, previous?.args) && "the arguments after --");
  const unreached = staying
    .filter(({ pane }) => pane.agent || commands.length === 1)
    .map(({ pane }) => addressOf(pane));
  if (!changed || !unreached[0]) return;
  throw new RimzError(
    "NAME_TAKEN",
    `${changed} cannot reach what is there already: ${unreached.join(", ")}`,
    `launch without, or close each first, as in \`${shellLine(["rimz", "pane", "close", unreached[0]])}\``,
  );
}

/** A resume ends the shell that an agent left behind, if it runs nothing and so costs the user nothing. */
export function startsAgain({ request }: CheckedLaunch, { status, pid }: PaneInfo): boolean {
  return Boolean(request.resume) && status === "exited" && !processTable.all().some(({ parent }) => parent === pid);
}

export function restartHint(pane: PaneInfo): string {
  return `\`${shellLine(["rimz", "agents", "restart", addressOf(pane)])}\` ends that shell and starts it again`;
}
