// What each command in the key table does.
import type { RoomCommand } from "../../config/tables/room-keys.ts";
import type { Direction } from "../../layout/layout.ts";
import type { Side } from "../../layout/rearrange.ts";
import { openShell } from "../server/launch.ts";
import type { Pane } from "../server/pane.ts";
import type { Room } from "../server/room.ts";
import type { Tab } from "../server/tab.ts";
import { choosePane, confirmClose, showHelp } from "./overlays.ts";
import { scrollOf } from "./scroll.ts";
import type { Viewer } from "./viewer.ts";

interface Context {
  viewer: Viewer;
  room: Room;
  tab: Tab;
  pane: Pane;
  /** Which of the command's keys was pressed, from 0. */
  keyIndex: number;
}

/** Returns the pane to go to, if the command goes anywhere. */
type Action = (context: Context) => Pane | undefined | void;

const RESIZE_STEPS: Record<Side, number> = { left: -4, right: 4, up: -2, down: 2 };

const focus =
  (side: Side): Action =>
  ({ tab }) =>
    tab.neighbour(side);

const split =
  (where: Direction | "tab"): Action =>
  ({ room, pane }) =>
    openShell(room, pane, where);

const resize =
  (side: Side): Action =>
  ({ tab, pane }) => {
    const [far, near]: [Side, Side] = side === "left" || side === "right" ? ["right", "left"] : ["down", "up"];
    if (tab.moveBorder(pane, far, RESIZE_STEPS[side]) === "no-border") tab.moveBorder(pane, near, RESIZE_STEPS[side]);
  };

const ACTIONS: Record<Exclude<RoomCommand, "detach">, Action> = {
  help: ({ viewer }) => void (viewer.overlay = showHelp(viewer)),
  "next-alert"({ viewer, room, pane }) {
    const inTurn = after(room.panes, pane);
    const next = inTurn.find(({ status }) => status === "blocked") ?? inTurn.find(({ status }) => status === "done");
    return next ?? viewer.say("no agent is waiting for you");
  },
  "choose-pane": ({ viewer }) => void (viewer.overlay = choosePane(viewer)),
  "focus-left": focus("left"),
  "focus-down": focus("down"),
  "focus-up": focus("up"),
  "focus-right": focus("right"),
  "focus-next": ({ tab, pane }) => after(tab.panes, pane)[0],
  "resize-left": resize("left"),
  "resize-down": resize("down"),
  "resize-up": resize("up"),
  "resize-right": resize("right"),
  "split-right": split("columns"),
  "split-down": split("rows"),
  "split-stack": split("stack"),
  close: ({ viewer, pane }) => void (viewer.overlay = confirmClose(viewer, pane)),
  zoom: ({ tab }) => void (tab.zoomed = !tab.zoomed && tab.panes.length > 1),
  "new-tab": split("tab"),
  "next-tab": ({ room, tab }) => after(room.tabs, tab)[0]?.focused,
  "previous-tab": ({ room, tab }) => after(room.tabs, tab).at(-2)?.focused,
  "go-to-tab": ({ room, keyIndex }) => room.tabs[keyIndex]?.focused,
  scroll: ({ viewer, pane }) => void scrollOf(viewer, pane).takeKeys(),
  search({ viewer, pane }) {
    scrollOf(viewer, pane).takeKeys().prompt = { direction: "up", query: "" };
  },
  paste({ viewer }) {
    if (viewer.lastCopied === "") viewer.say("nothing has been copied yet");
    else viewer.paste(viewer.lastCopied);
  },
  sidebar: ({ room, tab }) => void (room.sidebar = tab.area.x > 0 ? "hidden" : "shown"),
  redraw: ({ viewer }) => viewer.screen.repaint(),
};

export function runCommand(viewer: Viewer, command: RoomCommand, keyIndex: number): void {
  if (command === "detach") return viewer.detach("detached");
  const { room, tab } = viewer;
  if (!tab) return;
  if (!room.trees.questions.firstFor(viewer)) viewer.overlay = undefined;
  const next = ACTIONS[command]({ viewer, room, tab, pane: tab.focused, keyIndex });
  if (next) room.show(next, viewer);
  else room.arrange();
}

/** The items in turn, from the one after `current` round to `current`. */
function after<T>(items: T[], current: T): T[] {
  const next = items.indexOf(current) + 1;
  return [...items.slice(next), ...items.slice(0, next)];
}
