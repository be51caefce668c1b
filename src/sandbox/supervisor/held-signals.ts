import { catchInterrupts } from "../../base/interrupts.ts";

/** No signal may end a supervisor before the work is collected. A terminal sends its own keys' signals to the program. */
export class HeldSignals {
  first: NodeJS.Signals | undefined;
  forward: ((signal: NodeJS.Signals) => void) | undefined;
  readonly release: () => void;

  constructor(terminal: boolean) {
    this.release = catchInterrupts((signal) => {
      this.first ??= signal;
      if (!terminal || signal === "SIGHUP" || signal === "SIGTERM") this.forward?.(signal);
    });
  }
}
