import { INTERRUPTS } from "../base/processes.ts";

/** No signal may end a supervisor before the work is collected. A terminal sends its own keys' signals to the program. */
export class HeldSignals {
  first: NodeJS.Signals | undefined;
  forward: ((signal: NodeJS.Signals) => void) | undefined;
  readonly #hold: (signal: NodeJS.Signals) => void;

  constructor(terminal: boolean) {
    this.#hold = (signal) => {
      this.first ??= signal;
      if (!terminal || signal === "SIGHUP" || signal === "SIGTERM") this.forward?.(signal);
    };
    for (const signal of INTERRUPTS) process.on(signal, this.#hold);
  }

  release(): void {
    for (const signal of INTERRUPTS) process.off(signal, this.#hold);
  }
}
