/** How the core talks to whoever is watching. Only src/cli gives it a voice. */
export interface Reporter {
  warn(message: string): void;
  /** Names the step under way, for a progress line. */
  step(label: string): void;
  /** Asks a yes-or-no question. Absent when nobody is there to answer. */
  confirm?: (question: string) => Promise<boolean>;
}

export const silent: Reporter = { warn() {}, step() {} };
