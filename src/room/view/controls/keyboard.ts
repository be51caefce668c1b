// Where a key goes: to a command, an overlay, the scrollback or the focused program.
import { keyLabel } from "../../../config/tables/room-keys.ts";
import type { KeyEvent } from "../../../terminal/input/events.ts";
import type { View } from "../view.ts";
import { runBinding } from "./commands.ts";
import { pressInScroll } from "./scroll-keys.ts";

/** For this long after a resize, another needs no prefix. */
const REPEAT_MS = 600;

export class Keyboard {
  readonly #view: View;
  #repeatUntil = 0;

  constructor(view: View) {
    this.#view = view;
  }

  press(key: KeyEvent): void {
    const view = this.#view;
    if (view.alone) return this.#type(key);
    const name = view.keys.nameOf(key);
    const binding = view.keys.bindingOf(name);
    const isResize = binding?.command?.startsWith("resize-") ?? false;
    const isCommand = view.isAfterPrefix
      ? name !== view.keys.prefix
      : isResize && performance.now() < this.#repeatUntil;
    const isPrefix = !view.isAfterPrefix && name === view.keys.prefix;
    if (isPrefix || view.isAfterPrefix) view.invalidate();
    view.isAfterPrefix = isPrefix;
    this.#repeatUntil = isCommand && isResize ? performance.now() + REPEAT_MS : 0;

    if (isPrefix) view.flash = undefined;
    else if (!isCommand) this.#type(key);
    else if (binding) runBinding(view, binding);
    else if (name !== "escape") view.say(`nothing is bound to ${keyLabel(name)}`);
  }

  #type(key: KeyEvent): void {
    const view = this.#view;
    const { overlay, active } = view;
    const scroll = active && view.scrolls.get(active);
    if (overlay || scroll) view.invalidate();
    if (overlay) overlay.press(key);
    else if (active && (!scroll || pressInScroll(view, scroll, key) === "passed-on")) view.pass(active, key);
  }
}
