import { RimzError } from "../../../base/errors.ts";
import { findLaunchContext, openIfRepository } from "../../../launch/launch-context.ts";
import { checkChannel } from "../../../launch/request.ts";
import { findResumable } from "../../../launch/resume/find.ts";
import { findRoomRoot } from "../../../room/client.ts";
import { findPullRequestTree } from "../../../worktree/pull-request/plan.ts";
import { command } from "../../command.ts";
import { WHERE_FLAGS } from "../../launch/channel.ts";
import { DETACH_FLAG } from "../../launch/flags.ts";
import { resumeLaunches } from "../../launch/resume.ts";

export default command({
  summary: "Reopen layouts after a stop, a crash or a reboot, each agent in its conversation",
  args: {
    channel: {
      describe: "By default the tree that you stand in, else every channel",
      takes: "optional",
      complete: "tree",
    },
  },
  flags: {
    worktree: { ...WHERE_FLAGS.worktree, describe: "The same as giving the tree's channel" },
    "from-pr": { describe: "The tree of this pull request", value: "N|URL" },
    detach: DETACH_FLAG,
  },
  examples: [
    ["rimz agents resume", "Everything that this room had open"],
    ["rimz agents resume '#feat-a'", "One channel"],
    ["rimz agents resume --from-pr 42", "The tree of a pull request"],
  ],
  async run({ args, flags, format, reporter }) {
    const channel = args.channel ?? flags.worktree;
    if (channel !== undefined && flags["from-pr"])
      throw new RimzError("USAGE", "a channel and --from-pr do not go together", "leave one out");
    // A tree whose removal was killed must be back in place before its launches are looked for.
    const { repo } = await openIfRepository({ fromPr: flags["from-pr"] }, reporter);
    const { room, tree: here } = await findLaunchContext({ room: await findRoomRoot() }, repo);
    const tree = repo && flags["from-pr"] ? await findPullRequestTree(repo, flags["from-pr"]) : here;
    const scope = channel === undefined ? { tree: tree?.name, folder: tree?.path } : { channel: checkChannel(channel) };
    const launches = await findResumable({ room, ...scope }, reporter);
    return resumeLaunches(room, launches, { detach: flags.detach, format, reporter });
  },
});
