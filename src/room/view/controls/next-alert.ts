// Where `a` goes: round the blocked agents of every room, and when there are none, round whatever else waits.
import type { Pane } from "../../model/pane.ts";
import { placeKey } from "../../trees/elsewhere.ts";
import type { Place } from "../../trees/git-worker.ts";
import type { View } from "../view.ts";

export function nextAlert(view: View, pane: Pane): Pane | Place | void {
  const { elsewhere, room } = view;
  const root = room.paths.root;
  const next =
    nextAmong(view, pane, (one) => one.status === "blocked", elsewhere.blocked) ??
    nextAmong(
      view,
      pane,
      (one) => waits(view, one),
      elsewhere.places.filter((place) => place.host !== null || place.room !== root),
    );
  if (next) return next;
  if (!elsewhere.hasLooked) return view.say("no agent here is waiting for you, and the other rooms have yet to answer");
  const unheard = elsewhere.silent.length > 0 ? `, but ${elsewhere.silent.join(" and ")} did not answer` : "";
  view.say(`no agent is waiting for you${unheard}`);
}

/** An agent that has finished, or else the first pane of a tree at rest that needs the user. */
function waits({ room, facts }: View, pane: Pane): boolean {
  const neighbours = room.panes.filter(({ channel }) => channel === pane.channel);
  if (neighbours.some(({ status }) => status === "done" || status === "working")) return pane.status === "done";
  return (
    pane === (neighbours.find(({ agent }) => agent) ?? neighbours[0]) && Boolean(facts.of(pane.channel)?.needsUser)
  );
}

/** This room's panes come in turn, then `places`, whose order takes the round back here. */
function nextAmong(view: View, pane: Pane, isWanted: (pane: Pane) => boolean, places: Place[]) {
  const { panes } = view.room;
  const [later, all] = [panes.slice(panes.indexOf(pane) + 1).find(isWanted), panes.find(isWanted)];
  const visited = view.popup?.request.place;
  const at = visited ? places.map(placeKey).indexOf(placeKey(visited)) : -1;
  if (at >= 0) return places[at + 1] ?? all ?? places[0];
  if (view.popup || !isWanted(pane)) return (isWanted(pane) ? pane : later) ?? all ?? places[0];
  return later ?? places[0] ?? all;
}
