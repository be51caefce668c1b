// The program in the pane of a task or a candidate: `unattended task REPOSITORY ID`, or
// `unattended candidate REPOSITORY SWARM NAME`.
import { messageOf } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { runCandidate } from "../../swarm/run-candidate.ts";
import { runTask } from "../../tasks/run/run-task.ts";
import type { Pane } from "../../tasks/unattended.ts";
import { openContext } from "../../worktree/open.ts";

const [role, root = "", id = "", name = ""] = process.argv.slice(2);
const server = process.ppid;

// A relative folder on PATH must never lead to a program that the agent wrote.
process.chdir(root);
process.stdout.on("error", () => {});

const pane: Pane = {
  echo: (bytes) => process.stdout.write(bytes),
  // A room that stops only hangs up, and one that crashed is no longer the parent.
  singlesOut: (signal) => process.ppid === server && signal !== "SIGHUP",
};

openContext(root, silent, "change")
  .then((context) => (role === "task" ? runTask(context, id, pane) : runCandidate(context, id, name, pane)))
  .catch((error: unknown) => {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = 1;
  });
