import { Kitty } from "./input/events.ts";
import type { Screen } from "./xterm/screen.ts";

/** Releases and repeats are not asked of the outer terminal, so a program that checks is told that it gets none. */
const SUPPORTED_FLAGS = Kitty.disambiguate | Kitty.alternateKeys | Kitty.allKeys | Kitty.text;
const STACK_LIMIT = 16;

/** What a program has asked for through the kitty keyboard protocol and xterm's modifyOtherKeys. */
export class KeyboardModes {
  modifyOtherKeys = 0;
  readonly #screen: Screen;
  /** Each screen has a stack of kitty flags of its own. */
  #stacks = { normal: [0], alternate: [0] };

  constructor(screen: Screen, reply: (text: string) => void) {
    this.#screen = screen;
    const on = (prefix: string, final: string, handle: (first: number, second: number) => void) =>
      screen.parser.registerCsiHandler({ prefix, final }, ([first = 0, second = 0]) => {
        handle(Number(first), Number(second));
        return true;
      });

    // A program that dies on the alternate screen must not leave its flags to the next one there.
    screen.onSwitch(() => (this.#stacks.alternate = [0]));

    on("?", "u", () => reply(`\x1b[?${this.kittyFlags}u`));
    on(">", "u", (flags) => {
      if (this.#stack.push(flags & SUPPORTED_FLAGS) > STACK_LIMIT) this.#stack.shift();
    });
    on("<", "u", (count) => void this.#stack.splice(-(count || 1)));
    on("=", "u", (flags, how) => {
      const current = this.#stack.pop() ?? 0;
      this.#stack.push((how === 2 ? current | flags : how === 3 ? current & ~flags : flags) & SUPPORTED_FLAGS);
    });

    on(">", "m", (resource, level) => {
      if (resource === 4 || resource === 0) this.modifyOtherKeys = resource === 4 ? Math.min(level, 2) : 0;
    });
    on(">", "n", (resource) => {
      if (resource === 4) this.modifyOtherKeys = 0;
    });
    on("?", "m", (resource) => {
      if (resource === 4) reply(`\x1b[>4;${this.modifyOtherKeys}m`);
    });
  }

  get kittyFlags(): number {
    return this.#stack.at(-1) ?? 0;
  }

  reset(): void {
    this.modifyOtherKeys = 0;
    this.#stacks = { normal: [0], alternate: [0] };
  }

  get #stack(): number[] {
    return this.#screen.modes.alternateScreen ? this.#stacks.alternate : this.#stacks.normal;
  }
}
