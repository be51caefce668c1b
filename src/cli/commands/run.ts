import type { Finished } from "../../base/child/foreground.ts";
import { RimzError } from "../../base/errors.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { exitCodeOf } from "../../base/processes.ts";
import { launch } from "../../launch/launch.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import { command } from "../command.ts";
import { inForeground } from "../launch/flags.ts";
import { ISOLATION_FLAGS, isolationFlags, SLOT_FLAGS, slotRequest } from "../tree-flags.ts";
import { reclaimLines } from "../worktree/receipts.ts";

export default command({
  summary: "Run a command in a slot of the pool, and give the slot back however it ends",
  flags: { ...SLOT_FLAGS, ...ISOLATION_FLAGS },
  passthrough: "COMMAND...",
  examples: [["rimz run -- npm test", "Test the current base in a warm tree"]],
  async run({ flags, passthrough: [name, ...args], reporter }) {
    if (name === undefined)
      throw new RimzError("USAGE", "`rimz run` needs a command", "put it after --, as in: rimz run -- npm test");
    // Signals are held from here on, so that none can come between taking the slot and giving it back.
    let interrupted: Finished | undefined;
    catchInterrupts((signal) => (interrupted = { exitCode: exitCodeOf(null, signal), output: "" }));
    const run = inForeground(reporter, { terminal: true });
    const request: LaunchRequest = {
      spec: name,
      member: { name, role: undefined, program: { type: "literal" }, team: undefined },
      args,
      root: ".",
      tree: { ...slotRequest(flags), pool: true },
      isolation: isolationFlags(flags),
      headless: {
        hold: { holder: `rimz run ${name}`, holderKind: "run" },
        run: async (program) => interrupted ?? run(program),
      },
    };
    const outcome = await launch(request, reporter);
    if (outcome.type !== "finished") return;
    const { exitCode, reclaimed } = outcome;
    // A slot that simply went back is not news.
    if (reclaimed && (reclaimed.outcome !== "returned" || reclaimed.restorable))
      for (const line of reclaimLines(reclaimed)) reporter.say(line);
    return { exitCode };
  },
});
