import * as v from "valibot";
import { parseKey } from "../../base/keys.ts";
import { setting, table, Text, wholeNumber } from "../setting.ts";
import { ROOM_COMMAND_NAMES, ROOM_COMMANDS } from "./room-keys.ts";

const Key = v.pipe(
  v.string(),
  v.check((written) => parseKey(written) !== undefined, 'expected a key such as "d", "Ctrl-b" or "Alt-Left"'),
);

const Keys = v.lazy((written) => (Array.isArray(written) ? v.array(Key) : Key));

const bindings = ROOM_COMMAND_NAMES.map((command) => {
  const { does, keys } = ROOM_COMMANDS[command];
  return [
    command,
    setting(Keys, undefined, `${does.charAt(0).toUpperCase()}${does.slice(1)}. By default: ${keys.join(" ")}`),
  ] as const;
});

export const roomTable = table(
  {
    prefix: setting(Key, "Ctrl-Space", "The key that comes before each of the room's commands."),
    scrollback: setting(wholeNumber(0, 1_000_000), 10_000, "How many lines each new pane keeps above its screen."),
    mouse: setting(v.boolean(), true, "Whether the room takes the mouse from the terminal."),
    sidebar: setting(v.boolean(), true, "Whether the sidebar shows, on a terminal that is wide enough."),
    notifications: setting(v.boolean(), true, "Whether an agent that needs you raises a desktop notification."),
    keys: table(Object.fromEntries(bindings), "A key, or a list of keys, for any command. [] leaves it unbound."),
    commands: setting(
      v.record(Key, Text),
      {},
      'Keys that run a shell command in a popup, in the focused tree, such as g = "lazygit".',
    ),
  },
  "The terminal that the panes live in.",
);
