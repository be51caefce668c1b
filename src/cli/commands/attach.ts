import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { loadConfigOrDefaults } from "../../config/load.ts";
import { findRepository, type Repository } from "../../git/repository.ts";
import { inheritedEnvironment } from "../../git/run.ts";
import { enclosingRoom, ensure } from "../../room/client.ts";
import type { Params } from "../../room/protocol.ts";
import { command } from "../command.ts";
import { attach, requireTerminal } from "../room/attach.ts";

export default command({
  summary: "Attach to this repository's room, with a shell in it if it is empty",
  async run({ reporter }) {
    const size = requireTerminal();
    const repo = await findRepository(process.cwd());
    const root = repo?.root ?? realpathSync(process.cwd());
    if (enclosingRoom() === root) {
      throw new RimzError(
        "USAGE",
        "this is a pane of that room already",
        "`rimz agents SPEC` opens a new tab from here",
      );
    }
    const { room: settings } = await loadConfigOrDefaults(reporter);
    const room = await ensure(root);
    try {
      const { panes } = await room.request("server.status", {});
      if (panes === 0) await room.request("launch", { ...(await shellLaunch(repo)), size, settings });
      await attach(room, { settings });
    } finally {
      room.close();
    }
  },
});

async function shellLaunch(repo: Repository | undefined): Promise<Params<"launch">> {
  const [{ currentTree }, { treeEnvironment }, { userShell }] = await Promise.all([
    import("../../worktree/trees.ts"),
    import("../../worktree/hooks.ts"),
    import("../../agents/programs.ts"),
  ]);
  const tree = repo && currentTree(repo);
  const cwd = process.cwd();
  const env = { ...inheritedEnvironment(), ...(tree && treeEnvironment(tree)) };
  return {
    channel: tree?.name ?? repo?.name ?? (basename(cwd) || "root"),
    layout: { type: "cell", cell: { handle: "term", argv: [userShell()], shell: [userShell()], cwd, env } },
    // Two terminals that attach to an empty room at once share one shell.
    key: "attach",
    tree: tree && { ...tree, branch: tree.marker.branch, repoRoot: repo.root, reclaim: true },
    focus: false,
  };
}
