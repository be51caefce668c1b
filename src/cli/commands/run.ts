import { RimzError } from "../../base/errors.ts";
import { runInSlot } from "../../launch/run-in-slot.ts";
import { chooseIsolation } from "../../sandbox/choice.ts";
import { openContext } from "../../worktree/open.ts";
import { command } from "../command.ts";
import { ISOLATION_FLAGS, isolationFlags } from "../isolation-flags.ts";
import { SLOT_FLAGS, slotRequest } from "../worktree/pool-flags.ts";
import { reclaimLines } from "../worktree/receipts.ts";

export default command({
  summary: "Run a command in a slot of the pool, and give the slot back however it ends",
  flags: { ...SLOT_FLAGS, ...ISOLATION_FLAGS },
  passthrough: "COMMAND...",
  examples: [["rimz run -- npm test", "Test the current base in a warm tree"]],
  async run({ flags, passthrough, reporter }) {
    if (passthrough.length === 0)
      throw new RimzError("USAGE", "`rimz run` needs a command", "put it after --, as in: rimz run -- npm test");
    const context = await openContext(".", reporter, "change");
    const request = {
      ...slotRequest(flags),
      isolation: chooseIsolation(isolationFlags(flags), context.config.isolation),
    };
    const { exitCode, reclaimed } = await runInSlot(context, passthrough, request, () => reporter.endProgress());
    // A slot that simply went back is not news.
    if (reclaimed && (reclaimed.outcome !== "returned" || reclaimed.restorable))
      for (const line of reclaimLines(reclaimed)) reporter.say(line);
    return { exitCode };
  },
});
