import { RimzError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import { realFolder } from "../../base/working-folder.ts";
import { findRepository } from "../../git/repository.ts";
import { FIRST_SHELL_KEY, forgetReplacedTabs } from "../../launch/history/earlier-tabs.ts";
import { connect, enclosingRoom, ensure } from "../../room/client.ts";
import { type Params, TASK_MEMBER } from "../../room/protocol.ts";
import { PROTOCOL_VERSION } from "../../room/rpc/wire.ts";
import { callerEnvironment } from "../../worktree/caller-environment.ts";
import { command } from "../command.ts";
import { onePane, roomOf } from "../room/ask.ts";
import { attach, requireTerminal } from "../room/attach.ts";

export default command({
  summary: "Attach to this repository's room, with a shell in it if it is empty",
  flags: {
    focus: { describe: "Arrive at this pane", value: "ADDRESS", complete: "address" },
    pane: { describe: "Show only this pane, with no frame and no prefix", value: "ADDRESS", complete: "address" },
  },
  examples: [["tmux new-window \"rimz attach --pane '@claude#auth'\"", "One agent in a window of your own tmux"]],
  async run({ flags, reporter, config }) {
    const size = requireTerminal();
    if (flags.pane && flags.focus)
      throw new RimzError("USAGE", "--pane and --focus do not go together", "leave one out");
    const { room: settings } = await config({ lenient: true });
    if (flags.pane) return attachAlone(flags.pane, settings);
    const cwd = realFolder();
    const root = (await findRepository(cwd))?.root ?? cwd;
    if (enclosingRoom() === root) {
      throw new RimzError(
        "USAGE",
        "this is a pane of that room already",
        "`rimz agents LAYOUT` opens a new tab from here",
      );
    }
    if (flags.focus) {
      using room = await roomOf(flags.focus, root);
      return await attach(room, { settings, pane: await onePane(room, flags.focus) });
    }
    // The agents for which a restart waits may be waiting for their user.
    using room = (await connect(root, { anyVersion: true })) ?? (await ensure(root));
    const { panes, protocol } = await room.request("server.status", {});
    if (room.mismatch) {
      if (protocol !== PROTOCOL_VERSION) throw room.mismatch;
      reporter.warn(room.mismatch.message);
      return await attach(room, { settings, notice: room.mismatch.message });
    }
    // A task's pane closes by itself, and would take the client with it.
    const own = panes > 0 && (await room.request("pane.list", {})).panes.some(({ member }) => member !== TASK_MEMBER);
    if (own) return await attach(room, { settings });
    const shell = await shellLaunch(root, cwd, reporter);
    const opened = await room.request("launch", { ...shell, size, settings });
    const owner = { ...shell, key: FIRST_SHELL_KEY, tree: shell.tree ? { id: shell.tree.id ?? null } : null };
    forgetReplacedTabs(root, owner, opened.panes, reporter);
    const { resumeReminder } = await import("../../launch/resume/find.ts");
    await attach(room, { settings, notice: await resumeReminder(root) });
  },
});

async function attachAlone(address: string, settings: Params<"attach">["settings"]): Promise<void> {
  using room = await roomOf(address);
  const pane = await onePane(room, address);
  if (enclosingRoom() === room.paths.root && process.env.RIMZ_PANE === pane)
    throw new RimzError(
      "USAGE",
      `this is ${address} already`,
      "run it in a window of tmux or zellij, or another terminal",
    );
  await attach(room, { settings, pane, alone: true });
}

async function shellLaunch(room: string, cwd: string, reporter: Reporter): Promise<Params<"launch">> {
  const { findLaunchContext } = await import("../../launch/launch-context.ts");
  const { treeEnvironment } = await import("../../worktree/run-command.ts");
  const { portVariable } = await import("../../worktree/register/ports.ts");
  const { userShell } = await import("../../agents/programs.ts");
  const { repo, tree, channel = "root" } = await findLaunchContext({ room });
  const env = {
    ...callerEnvironment(cwd),
    ...(tree ? treeEnvironment(tree) : await portVariable(repo?.checkout, reporter)),
  };
  return {
    channel,
    layout: { type: "cell", cell: { handle: "term", argv: [userShell()], shell: [userShell()], cwd, env } },
    // Two terminals that attach to an empty room at once share one shell.
    key: FIRST_SHELL_KEY,
    tree: repo &&
      tree && { ...tree, id: tree.marker.id, branch: tree.marker.branch, repoRoot: repo.root, reclaim: true },
    focus: false,
  };
}
