import { loadCatalog, requireSaved } from "../../../agents/catalog.ts";
import { openIfRepository } from "../../../launch/launch-context.ts";
import { findResumable } from "../../../launch/resume/find.ts";
import { findRoomRoot } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { inOneChannel, readTeamAddress, TEAM_ARG, WHERE_FLAGS } from "../../launch/channel.ts";
import { DETACH_FLAG } from "../../launch/flags.ts";
import { resumeLaunches } from "../../launch/resume.ts";

export default command({
  summary: "Reopen a team in its tree, each member in its conversation",
  args: { team: TEAM_ARG },
  flags: { ...WHERE_FLAGS, detach: DETACH_FLAG },
  examples: [["rimz teams resume forge", "After a stop, a crash or a reboot"]],
  async run({ args, flags, format, reporter }) {
    const { team, channel } = readTeamAddress(args.team, flags);
    const { config } = await openIfRepository({}, reporter);
    requireSaved(await loadCatalog(config, reporter), team);
    const room = await findRoomRoot();
    const launches = await inOneChannel(await findResumable({ room, team, channel }, reporter), team, channel);
    return resumeLaunches(room, launches, { detach: flags.detach, format, reporter });
  },
});
