import { randomUUID } from "node:crypto";
import { RimzError, suggest } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import { membersOf, readLaunches } from "../../../launch/history/record.ts";
import { isForeignChannel } from "../../../launch/launch-context.ts";
import { findRoomRoot, listPanes } from "../../../room/client.ts";
import type { PaneInfo } from "../../../room/protocol.ts";
import { command } from "../../command.ts";
import { inOneChannel, readTeamAddress, TEAM_ARG, WHERE_FLAGS } from "../../launch/channel.ts";
import { askAbout } from "../../room/ask.ts";

export default command({
  summary: "Close a running team's panes",
  args: { team: TEAM_ARG },
  flags: WHERE_FLAGS,
  examples: [["rimz teams stop forge -w feat-b", "Stop the team in one tree; `teams resume` brings it back"]],
  progress: "stopping",
  async run({ args, flags, format, reporter }) {
    const { team, channel } = readTeamAddress(args.team, flags);
    const open = await listPanes();
    const launches = readLaunches(await findRoomRoot(), reporter);
    // The room knows the team of an agent, and only the record that of a shell or an editor.
    const isMember = (pane: PaneInfo) =>
      pane.agent?.team === team ||
      launches.some(
        (past) =>
          past.key === pane.key &&
          past.channel === pane.channel &&
          membersOf(past, team).some(({ handle }) => handle === pane.handle),
      );
    const isNamed = (pane: PaneInfo) =>
      pane.channel === channel || (pane.tree?.name === channel && !isForeignChannel(pane.channel));
    const members = open.filter((pane) => isMember(pane) && (!channel || isNamed(pane)));
    const panes = await inOneChannel(members, team, channel);
    if (!panes[0]) {
      const running = open.flatMap((pane) =>
        pane.agent?.team ? pane.agent.team + (channel ? `#${pane.channel}` : "") : [],
      );
      const wanted = channel ? `${team}#${channel}` : team;
      throw new RimzError(
        "NOT_FOUND",
        `no team \`${wanted}\` is running`,
        suggest(wanted, running, "`rimz teams list` shows where each runs"),
      );
    }

    const batch = randomUUID();
    const closed = await Promise.all(panes.map(({ id }) => askAbout("pane.close", { address: id, batch })));
    const notices = [...new Set(closed.flatMap((closing) => closing.notices))];
    if (format === "text") for (const notice of notices) reporter.say(notice);
    return {
      data: { team, channel: panes[0].channel, panes, notices },
      text: printable(`stopped ${team} on #${panes[0].channel}`),
    };
  },
});
