/** Everything that a key can do after the prefix: the one table behind the bindings, the help and the docs. */
export const ROOM_COMMANDS = {
  detach: { keys: ["d"], does: "detach; the panes run on" },
  help: { keys: ["?"], does: "show the keys" },
  "next-alert": { keys: ["a"], does: "go to an agent that needs you" },
  "choose-pane": { keys: ["w"], does: "choose a pane from a list" },
  "new-work": { keys: ["N"], does: "start new work" },
  review: { keys: ["R"], does: "review this tree" },
  check: { keys: ["C"], does: "check this tree" },
  land: { keys: ["M"], does: "land this tree" },
  popup: { keys: ["P"], does: "hide the popup, or show one" },
  "focus-left": { keys: ["Left", "h"], does: "focus left" },
  "focus-down": { keys: ["Down", "j"], does: "focus down" },
  "focus-up": { keys: ["Up", "k"], does: "focus up" },
  "focus-right": { keys: ["Right", "l"], does: "focus right" },
  "focus-next": { keys: ["o"], does: "focus the next pane" },
  "resize-left": { keys: ["H", "Ctrl-Left"], does: "move the border left" },
  "resize-down": { keys: ["J", "Ctrl-Down"], does: "move the border down" },
  "resize-up": { keys: ["K", "Ctrl-Up"], does: "move the border up" },
  "resize-right": { keys: ["L", "Ctrl-Right"], does: "move the border right" },
  "split-right": { keys: ["|", "%"], does: "open a shell on the right" },
  "split-down": { keys: ["-", '"'], does: "open a shell below" },
  "split-stack": { keys: ["s"], does: "stack a shell on this pane" },
  close: { keys: ["x"], does: "close this pane" },
  zoom: { keys: ["z"], does: "zoom this pane, or unzoom" },
  "new-tab": { keys: ["c"], does: "open a shell in a new tab" },
  "next-tab": { keys: ["n"], does: "go to the next tab" },
  "previous-tab": { keys: ["p"], does: "go to the previous tab" },
  "go-to-tab": { keys: ["1", "2", "3", "4", "5", "6", "7", "8", "9"], does: "go to that tab" },
  scroll: { keys: ["[", "PageUp"], does: "scroll back and copy" },
  search: { keys: ["/"], does: "search the scrollback" },
  paste: { keys: ["]"], does: "paste what was last copied" },
  sidebar: { keys: ["b"], does: "show or hide the sidebar" },
  redraw: { keys: ["r"], does: "draw the screen afresh" },
} as const;

export type RoomCommand = keyof typeof ROOM_COMMANDS;

export const ROOM_COMMAND_NAMES = Object.keys(ROOM_COMMANDS) as RoomCommand[];

/** A key's canonical name as people write it: `ctrl+pageup` is `Ctrl-PageUp`. */
export function keyLabel(name: string): string {
  return name.replace(/(?<=\w)\+/g, "-").replace(/\b[a-z](?=\w)|(?<=page)[ud]/g, (letter) => letter.toUpperCase());
}
