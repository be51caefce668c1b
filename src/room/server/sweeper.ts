import { spawn } from "node:child_process";
import { ownProgram } from "../../base/paths.ts";
import { logError } from "./log.ts";

/**
 * When a server is killed its panes are hung up, but a process that ignores the hang-up would live on. A shell, far
 * smaller than a second Node, waits on a pipe, and runs the sweeper if the pipe closes without a word.
 */
export function postSweeper(roomTag: string): () => Promise<void> {
  const command = [...ownProgram("room-sweeper"), String(process.pid), roomTag];
  const shell = spawn("/bin/sh", ["-c", 'read -r _ || exec "$@"', "rimz-sweeper", ...command], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.on("error", logError).stdin.on("error", logError);
  const gone = new Promise<void>((resolve) => shell.once("close", () => resolve()));
  return () => {
    shell.stdin.end("\n");
    return gone;
  };
}
