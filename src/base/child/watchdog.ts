// Cleans up after this process if it is killed. A sleeping shell, far smaller than a second Node, waits on a pipe.
// Not execa, which the server would have to load before its first pane.
import { spawn } from "node:child_process";
import { Socket } from "node:net";

/** The outer shell exits at once, so that the waiting one is nobody's descendant, and is not ended along with them. */
const WAIT_THEN_RUN = '{ read -r _ <&3 || exec "$@"; } &';

/** Runs `argv` when this process ends, unless the returned function was called. That resolves once the shell has gone. */
export function startWatchdog(argv: string[], env = process.env): () => Promise<void> {
  const shell = spawn("/bin/sh", ["-c", WAIT_THEN_RUN, "rimz-watchdog", ...argv], {
    env,
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  // It is only a second line of defence, so the work goes on without it.
  shell.on("error", () => {});
  const pipe = shell.stdio[3] instanceof Socket ? shell.stdio[3].on("error", () => {}).unref() : undefined;
  return async () => {
    if (pipe && !pipe.destroyed) await new Promise((gone) => pipe.ref().resume().once("close", gone).write("\n"));
  };
}
