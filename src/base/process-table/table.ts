// What rimz asks of the system about processes.

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The session id. On macOS only `all` tells it, and only of a process that has a terminal. */
  session: number | undefined;
  /** Tells this process from a later one with the same pid. Safe in a file name. */
  started: string;
  name: string;
  /** By a signal, until SIGCONT. */
  stopped: boolean;
  /** The processor time that it has used. */
  cpuMs: number;
}

export interface ProcessTable {
  /** Names the processes that can be seen from here. In another PID namespace, the same pid is another process. */
  scope(): string;
  /** Undefined once the process has ended, even if its parent has not collected it. */
  one(pid: number): ProcessInfo | undefined;
  all(): ProcessInfo[];
  /** The working directory of every process that this user may inspect. */
  workingDirectories(): Map<number, string>;
  /** The files that those processes have open for writing. */
  filesBeingWritten(): { pid: number; path: string }[];
  /** The processes that were started with this `NAME=value` in their environment. */
  withVariable(assignment: string): number[];
  /** The processes whose input is a pipe from this one. */
  readersOf(pid: number): number[];
}
