// Restarting one agent in its conversation.
import { loadCatalog } from "../../agents/catalog.ts";
import { entryAt } from "../../base/files.ts";
import { type Reporter, silent } from "../../base/reporter.ts";
import { loadConfig } from "../../config/load.ts";
import type { PaneInfo } from "../../room/protocol.ts";
import { chooseIsolation } from "../../sandbox/choice.ts";
import { prepareIsolation } from "../../sandbox/preflight.ts";
import { belongsTo, readLaunches, saveLaunch } from "../history/record.ts";
import { followRenames } from "../history/renames.ts";
import { findLaunchContext } from "../launch-context.ts";
import { matchPrevious } from "../match-previous.ts";
import { savedMember } from "../pane-commands.ts";
import { paneSpecOf } from "../pane-spec.ts";
import { checkedLayout } from "../request.ts";
import { currentWorkspace } from "../workspace.ts";
import { reopening } from "./find.ts";

/** What puts a pane's agent back into its conversation, or gives it its prompt again, if its launch was recorded. */
export async function planRestart(room: string, pane: PaneInfo, reporter: Reporter) {
  const context = entryAt(pane.cwd) && (await findLaunchContext({ room, root: pane.cwd, channel: pane.channel }));
  if (!context) return undefined;
  if (context.tree?.marker.renamed) followRenames(room, silent);
  const past = readLaunches(room, reporter, pane.channel).find(
    (launch) => launch.key === pane.key && belongsTo(launch, context.tree),
  );
  if (!past) return undefined;
  const config = await loadConfig(context.repo, reporter);
  const request = { ...reopening(past), room, tree: undefined };
  const resolved = checkedLayout(await loadCatalog(config, reporter), request);
  const choice = chooseIsolation(request.isolation, config.isolation, context.adminDir);
  const settings = config.isolation;
  const isolation = await prepareIsolation(choice, { settings, reporter, inTree: Boolean(context.tree) });
  const checked = { request, resolved, context, isolation, config, reporter };
  const workspace = await currentWorkspace(checked);
  // The pane holds the tree.
  workspace.release();
  const { commands } = matchPrevious(checked, workspace, []);
  const command = commands.find(({ handle, kind }) => handle === pane.handle && kind?.name === pane.agent?.kind);
  if (!command) return undefined;
  const members = past.members.map((member) => (member.handle === command.handle ? savedMember(command) : member));
  saveLaunch(room, { ...past, members });
  return { argv: paneSpecOf(checked, workspace, command).argv, withPrompt: command.wasNeverSpokenTo };
}
