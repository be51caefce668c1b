// Closing a pane signals every process in it, the supervisor's own clean-up included, and a crash spares none either.
import { spawn } from "node:child_process";
import { Socket } from "node:net";
import { ownProgram } from "../base/paths.ts";
import type { TreeSite } from "./site.ts";
import { environmentOutsidePane } from "./tool.ts";

/** The outer shell exits at once, so that the waiting one is nobody's descendant. */
const WAIT_THEN_RUN = '{ read -r _ <&3 || exec "$@"; } &';

/** Leaves a sleeping shell that collects the tree's work if this process ends without calling the returned function. */
export function appointUnderstudy(site: TreeSite): () => void {
  const child = spawn("/bin/sh", ["-c", WAIT_THEN_RUN, "sh", ...ownProgram("collect"), JSON.stringify(site)], {
    env: environmentOutsidePane(),
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  // Without it, the next command that looks at the tree collects the work.
  child.on("error", () => {});
  const line = child.stdio[3] instanceof Socket ? child.stdio[3].on("error", () => {}).unref() : undefined;
  return () => void line?.write("\n");
}
