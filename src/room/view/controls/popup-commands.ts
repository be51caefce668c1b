// What the keys that open a popup run there.
import type { Pane } from "../../model/pane.ts";
import type { View } from "../view.ts";

/** A command of `[room.commands]` runs as in a shell that is split off, and so is confined as that would be. */
export function runUsersCommand(view: View, pane: Pane, script: string): void {
  if (view.popup?.request.place) return view.say("your own commands run only on this machine");
  pane.requireOwnFolder();
  const shell = pane.shellSpec(view);
  const spec = { ...shell, argv: [...shell.argv, "-c", script], cwd: pane.tree?.path ?? shell.cwd };
  view.popups.open({ title: script, channel: pane.channel, spec }, view);
}

/** Runs `rimz COMMAND NAME` for the focused tree, from outside it, so that a landing can reclaim it. */
export function runOnFocusedTree(view: View, { tree, channel }: Pane, command: string, { stays = true } = {}): void {
  const place = view.popup?.request.place;
  const { name, path, repo, host } = place ?? { name: channel, path: null, ...tree, repo: tree?.repoRoot, host: null };
  if (path === null) return view.say(`#${name} has no tree of rimz's to ${command}`);
  const spec = specIn(view, repo, host, [command, "--", name]);
  view.popups.open(
    { title: `${command} ${name}`, channel, spec, stays, ...(place && { place: { ...place, address: null } }) },
    view,
  );
}

/** The room's own repository goes unnamed, or each next step that the command prints would carry a --root. */
function specIn(view: View, repo: string | undefined, host: string | null, words: string[]) {
  if (!host && repo === view.room.paths.root) return { ...view.popups.rimzSpec(words, view), cwd: repo };
  return view.popups.rimzSpec([`--root=${repo}`, ...(host ? [`--host=${host}`] : []), ...words], view);
}

/** Outside a tree, it walks through those that await review. */
export function review(view: View, pane: Pane): void {
  if (pane.tree ?? view.popup?.request.place) return runOnFocusedTree(view, pane, "review", { stays: false });
  const spec = specIn(view, view.room.paths.root, null, ["review"]);
  view.popups.open({ title: "review", channel: pane.channel, spec }, view);
}

export function startNewWork(view: View, { tree, channel }: Pane): void {
  const spec = view.popups.rimzSpec([`--root=${tree?.repoRoot ?? view.room.paths.root}`, "__start"], view);
  view.popups.open({ title: "new work", channel, spec }, view);
}
