// Where a key goes: to a command, an overlay, the scrollback or the focused program.
import { parseKey } from "../../base/keys.ts";
import { keyLabel, ROOM_COMMAND_NAMES, ROOM_COMMANDS, type RoomCommand } from "../../config/tables/room-keys.ts";
import type { KeyEvent } from "../../terminal/input/events.ts";
import { runCommand } from "./commands.ts";
import { pressInScroll } from "./scroll-keys.ts";
import type { Viewer } from "./viewer.ts";

/** For this long after a resize, another needs no prefix. */
const REPEAT_MS = 600;

export class Keyboard {
  isAfterPrefix = false;
  readonly #viewer: Viewer;
  readonly #prefix: string;
  readonly #bindings = new Map<string, RoomCommand>();
  #repeatUntil = 0;

  constructor(viewer: Viewer) {
    const { prefix, keys } = viewer.settings;
    const bind = (command: RoomCommand, written: readonly string[]) => {
      for (const key of written) this.#bindings.set(parseKey(key)?.name ?? key, command);
    };
    this.#viewer = viewer;
    this.#prefix = parseKey(prefix)?.name ?? prefix;
    // The user's own bindings go last, so that they take a key from whichever command had it.
    for (const command of ROOM_COMMAND_NAMES)
      if (keys[command] === undefined) bind(command, ROOM_COMMANDS[command].keys);
    for (const command of ROOM_COMMAND_NAMES) bind(command, [keys[command] ?? []].flat());
  }

  get prefixLabel(): string {
    return keyLabel(this.#prefix);
  }

  keysOf(command: RoomCommand): string[] {
    return [...this.#bindings].flatMap(([key, bound]) => (bound === command ? key : []));
  }

  labelsOf(command: RoomCommand): string[] {
    return this.keysOf(command).map(keyLabel);
  }

  cancelPrefix(): void {
    this.isAfterPrefix = false;
  }

  press(key: KeyEvent): void {
    const viewer = this.#viewer;
    const command = this.#bindings.get(key.name);
    const isResize = command?.startsWith("resize-") ?? false;
    const isCommand = this.isAfterPrefix
      ? key.name !== this.#prefix
      : isResize && performance.now() < this.#repeatUntil;
    const isPrefix = !this.isAfterPrefix && key.name === this.#prefix;
    if (isPrefix || this.isAfterPrefix) viewer.screen.invalidate();
    this.isAfterPrefix = isPrefix;
    this.#repeatUntil = isCommand && isResize ? performance.now() + REPEAT_MS : 0;

    if (isPrefix) viewer.flash = undefined;
    else if (!isCommand) this.#type(key);
    else if (command) runCommand(viewer, command, this.keysOf(command).indexOf(key.name));
    else if (key.name !== "escape") viewer.say(`nothing is bound to ${keyLabel(key.name)}`);
  }

  #type(key: KeyEvent): void {
    const viewer = this.#viewer;
    const { overlay, focused } = viewer;
    const scroll = focused && viewer.scrolls.get(focused);
    if (overlay || scroll) viewer.screen.invalidate();
    if (overlay) overlay.press(key);
    else if (focused && (!scroll || pressInScroll(viewer, scroll, key) === "passed-on")) viewer.pass(focused, key);
  }
}
