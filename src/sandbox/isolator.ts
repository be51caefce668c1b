export type Environment = NodeJS.ProcessEnv;

export interface Invocation {
  argv: string[];
  env: Environment;
}

/** A sandbox or a container, ready to run programs. */
export interface Isolator {
  /** The variables that depend on where programs come from, such as PATH. */
  env: Environment;
  /** What to call a program of the host's in there. */
  programFor(program: string): string;
  /** What to start on the host so that `inside` runs confined. */
  wrap(inside: Invocation, options: { cwd: string; terminal: boolean }): Invocation;
  /** Signals the program that the host process `pid` was started for. */
  signal(pid: number, signal: NodeJS.Signals): Promise<void>;
}
