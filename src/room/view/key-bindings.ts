import { type KeyEvent, parseKey } from "../../base/keys.ts";
import { keyLabel, ROOM_COMMAND_NAMES, ROOM_COMMANDS, type RoomCommand } from "../../config/tables/room-keys.ts";
import { latinKey } from "../../terminal/input/latin-key.ts";
import type { Room } from "../model/room.ts";

export class KeyBindings {
  readonly prefix: string;
  readonly #bindings = new Map<string, RoomCommand>();

  constructor({ prefix, keys }: Room["settings"]) {
    const bind = (command: RoomCommand, written: readonly string[]) => {
      for (const key of written) this.#bindings.set(parseKey(key)?.name ?? key, command);
    };
    this.prefix = parseKey(prefix)?.name ?? prefix;
    // The user's own bindings go last, so that they take a key from whichever command had it.
    for (const command of ROOM_COMMAND_NAMES)
      if (keys[command] === undefined) bind(command, ROOM_COMMANDS[command].keys);
    for (const command of ROOM_COMMAND_NAMES) bind(command, [keys[command] ?? []].flat());
  }

  get prefixLabel(): string {
    return keyLabel(this.prefix);
  }

  keysOf(command: RoomCommand): string[] {
    return [...this.#bindings].flatMap(([key, bound]) => (bound === command ? key : []));
  }

  labelsOf(command: RoomCommand): string[] {
    return this.keysOf(command).map(keyLabel);
  }

  /** The name under which a key is bound. One that is bound to nothing counts as the Latin key in its place. */
  nameOf(key: KeyEvent): string {
    return key.name === this.prefix || this.#bindings.has(key.name) ? key.name : latinKey(key).name;
  }

  commandOf(key: string): RoomCommand | undefined {
    return this.#bindings.get(key);
  }
}
