// What each command in the key table does.
import type { RoomCommand } from "../../../config/tables/room-keys.ts";
import type { Direction } from "../../../layout/layout.ts";
import type { Side } from "../../../layout/rearrange.ts";
import type { Pane } from "../../model/pane.ts";
import type { Tab } from "../../model/tab.ts";
import type { Place } from "../../trees/git-worker.ts";
import type { Binding } from "../key-bindings.ts";
import type { View } from "../view.ts";
import { nextAlert } from "./next-alert.ts";
import { choosePane, confirmClose, showHelp } from "./overlays.ts";
import { review, runOnFocusedTree, runUsersCommand, startNewWork } from "./popup-commands.ts";

interface Context {
  view: View;
  room: View["room"];
  tab: Tab;
  pane: Pane;
  /** Which of the command's keys was pressed, from 0. */
  keyIndex: number;
}

/** Returns where to go, if the command goes anywhere. */
type Action = (context: Context) => Pane | Place | undefined | void;

const RESIZE_STEPS: Record<Side, number> = { left: -4, right: 4, up: -2, down: 2 };

const focus =
  (side: Side): Action =>
  ({ tab }) =>
    tab.neighbour(side);

const split =
  (where: Direction | "tab"): Action =>
  ({ view, pane }) =>
    view.openShell(pane, where);

const resize =
  (side: Side): Action =>
  ({ tab, pane }) => {
    const [far, near]: [Side, Side] = side === "left" || side === "right" ? ["right", "left"] : ["down", "up"];
    if (tab.moveBorder(pane, far, RESIZE_STEPS[side]) === "no-border") tab.moveBorder(pane, near, RESIZE_STEPS[side]);
  };

/** These work in a popup too, which can outlast the last tab. */
const VIEW_ACTIONS = {
  detach: (view) => void view.events.emit("detach"),
  help: (view) => void (view.overlay = showHelp(view)),
  popup(view) {
    const [oldest] = view.popups.setAside;
    if (view.popup) view.popups.setAsideFor(view);
    else if (oldest) view.goTo(oldest);
    else view.say("no popup is open");
  },
  close(view) {
    const { active } = view;
    if (active?.isDead) view.close(active);
    else if (active) view.overlay = confirmClose(view, active);
  },
  scroll(view) {
    if (view.active) view.scrollOf(view.active).takeKeys();
  },
  search(view) {
    if (view.active) view.scrollOf(view.active).takeKeys().prompt = { direction: "up", query: "" };
  },
  paste(view) {
    if (view.lastCopied === "") view.say("nothing has been copied yet");
    else view.paste(view.lastCopied);
  },
  redraw: (view) => void view.events.emit("repaint"),
} satisfies Partial<Record<RoomCommand, (view: View) => void>>;

const isViewCommand = (command: RoomCommand): command is keyof typeof VIEW_ACTIONS => command in VIEW_ACTIONS;

const ACTIONS: Record<Exclude<RoomCommand, keyof typeof VIEW_ACTIONS>, Action> = {
  "next-alert": ({ view, pane }) => nextAlert(view, pane),
  "choose-pane": ({ view }) => void (view.overlay = choosePane(view)),
  "new-work": ({ view, pane }) => startNewWork(view, pane),
  review: ({ view, pane }) => review(view, pane),
  check: ({ view, pane }) => runOnFocusedTree(view, pane, "check"),
  land: ({ view, pane }) => runOnFocusedTree(view, pane, "land"),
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
  zoom: ({ tab }) => void (tab.zoomed = !tab.zoomed && tab.panes.length > 1),
  "new-tab": split("tab"),
  "next-tab": ({ room, tab }) => after(room.tabs, tab)[0]?.focused,
  "previous-tab": ({ room, tab }) => after(room.tabs, tab).at(-2)?.focused,
  "go-to-tab": ({ room, keyIndex }) => room.tabs[keyIndex]?.focused,
  sidebar: ({ room, tab }) => void (room.sidebar = tab.area.x > 0 ? "hidden" : "shown"),
};

export function runBinding(view: View, binding: Binding): void {
  const { room, tab } = view;
  if (!view.question) view.overlay = undefined;
  if (binding.command && isViewCommand(binding.command)) VIEW_ACTIONS[binding.command](view);
  else if (tab && !binding.command) runUsersCommand(view, tab.focused, binding.script);
  else if (tab && binding.command) {
    const next = ACTIONS[binding.command]({ view, room, tab, pane: tab.focused, keyIndex: binding.keyIndex });
    if (next) return view.goTo(next);
  }
  room.arrange();
}

/** The items in turn, from the one after `current` round to `current`. */
function after<T>(items: T[], current: T): T[] {
  const next = items.indexOf(current) + 1;
  return [...items.slice(next), ...items.slice(0, next)];
}
