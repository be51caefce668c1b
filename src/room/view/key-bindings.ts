import { type KeyEvent, parseKey } from "../../base/keys.ts";
import { keyLabel, ROOM_COMMAND_NAMES, ROOM_COMMANDS, type RoomCommand } from "../../config/tables/room-keys.ts";
import { latinKey } from "../../terminal/input/latin-key.ts";
import type { Room } from "../model/room.ts";

/** One of the room's commands with the key's place among its keys, or a shell command of the user's. */
export type Binding = { command: RoomCommand; keyIndex: number } | { command?: undefined; script: string };

export class KeyBindings {
  readonly prefix: string;
  readonly #bindings = new Map<string, Binding>();

  constructor({ prefix, keys, commands }: Room["settings"]) {
    const named = (written: string) => parseKey(written)?.name ?? written;
    const bind = (command: RoomCommand, written: readonly string[]) =>
      written.forEach((key, keyIndex) => this.#bindings.set(named(key), { command, keyIndex }));
    this.prefix = named(prefix);
    // The user's own bindings go last, so that they take a key from whichever command had it.
    for (const command of ROOM_COMMAND_NAMES)
      if (keys[command] === undefined) bind(command, ROOM_COMMANDS[command].keys);
    for (const [key, script] of Object.entries(commands)) this.#bindings.set(named(key), { script });
    for (const command of ROOM_COMMAND_NAMES) bind(command, [keys[command] ?? []].flat());
  }

  get prefixLabel(): string {
    return keyLabel(this.prefix);
  }

  labelsOf(command: RoomCommand): string[] {
    return [...this.#bindings].flatMap(([key, bound]) => (bound.command === command ? keyLabel(key) : []));
  }

  get scripts(): { label: string; script: string }[] {
    return [...this.#bindings].flatMap(([key, bound]) => (bound.command ? [] : { label: keyLabel(key), ...bound }));
  }

  /** The name under which a key is bound. One that is bound to nothing counts as the Latin key in its place. */
  nameOf(key: KeyEvent): string {
    return key.name === this.prefix || this.#bindings.has(key.name) ? key.name : latinKey(key).name;
  }

  bindingOf(key: string): Binding | undefined {
    return this.#bindings.get(key);
  }
}
