import { parseKey } from "../../base/keys.ts";
import { keyLabel, ROOM_COMMAND_NAMES, ROOM_COMMANDS, type RoomCommand } from "../../config/tables/room-keys.ts";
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

  commandOf(key: string): RoomCommand | undefined {
    return this.#bindings.get(key);
  }
}
