// `rimz run`: a slot of the pool for as long as one command takes.
import { messageOf, RimzError } from "../base/errors.ts";
import { findProgram } from "../base/files.ts";
import { catchInterrupts } from "../base/interrupts.ts";
import { exitCodeOf } from "../base/processes.ts";
import { type IsolationChoice, recordIsolation } from "../sandbox/choice.ts";
import { prepareIsolation } from "../sandbox/preflight.ts";
import { enterSlot, type SlotRequest } from "../worktree/pool/get.ts";
import { type Reclaimed, reclaimTree } from "../worktree/reclaim.ts";
import { runInTree } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";

export interface SlotRun {
  exitCode: number;
  /** Absent if the slot could not be checked. */
  reclaimed: Reclaimed | undefined;
}

export async function runInSlot(
  context: Context,
  [program = "", ...args]: string[],
  request: SlotRequest & { isolation: IsolationChoice },
  onStart: () => void,
): Promise<SlotRun> {
  const { config, reporter } = context;
  const isolation = await prepareIsolation(request.isolation, { settings: config.isolation, reporter, inTree: true });
  // A relative path means a file of the slot, and a container's programs come from its image.
  if (isolation.mode !== "docker" && !program.includes("/") && !findProgram(program))
    throw new RimzError(
      "NOT_FOUND",
      `\`${program}\` could not be started: it is not on PATH`,
      "for a shell command line, use: rimz run -- sh -c '...'",
    );

  // Signals are held from here on, so that none can come between taking the slot and giving it back.
  let interrupted: NodeJS.Signals | undefined;
  const releaseInterrupts = catchInterrupts((signal) => (interrupted = signal));

  const { tree, branch, release } = await enterSlot(context, {
    ...request,
    holder: `rimz run ${program}`,
    holderKind: "run",
  });

  let exitCode: number;
  let reclaimed: Reclaimed | undefined;
  try {
    if (interrupted) exitCode = exitCodeOf(null, interrupted);
    else {
      await recordIsolation(tree.adminDir, isolation);
      onStart();
      exitCode = await runInTree(context, tree, { argv: [program, ...args], branch }, { daemons: "end" });
    }
  } finally {
    release();
    reclaimed = await reclaimTree(context, tree).catch((error: unknown) => {
      reporter.warn(`${tree.name} was not reset: ${messageOf(error)}`);
      return undefined;
    });
    releaseInterrupts();
  }
  return { exitCode, reclaimed };
}
