// The program in a candidate's pane: swarm-candidate.js REPOSITORY TASK CANDIDATE
import { catchInterrupts } from "../../base/interrupts.ts";
import { silent } from "../../base/reporter.ts";
import { runCandidate } from "../../swarm/run-candidate.ts";
import { openContext } from "../../worktree/open.ts";

const [root = "", id = "", name = ""] = process.argv.slice(2);
const server = process.ppid;
const stopping = new AbortController();
const caught = new Set<string>();

// A relative folder on PATH must never lead to a program that the candidate wrote.
process.chdir(root);
process.stdout.on("error", () => {});
catchInterrupts((signal) => {
  caught.add(signal);
  stopping.abort();
});

void openContext(root, silent, "change").then((context) =>
  runCandidate(context, id, name, {
    stop: stopping.signal,
    echo: (bytes) => process.stdout.write(bytes),
    // A room that stops only hangs up, and one that crashed is no longer the parent.
    wasSingledOut: () => process.ppid === server && [...caught].some((signal) => signal !== "SIGHUP"),
  }),
);
