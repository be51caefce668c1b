import { hasCode, RimzError, toRimzError } from "../../base/errors.ts";
import { isConfined } from "../../sandbox/choice.ts";
import { runHook } from "../hooks.ts";
import type { SetupRequest } from "../register/plan.ts";
import { syncDependencies } from "../sync/sync.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { isPrepared, recordPreparation } from "./preparation.ts";

/**
 * Brings the dependencies of a slot that has been reset up to date, confined if the slot is. Returns a failure that a new
 * slot might not have, and throws any other: a hook need not bear running twice, nor in isolation.
 */
export async function prepareSlot(
  context: Context,
  tree: Tree,
  { noSync }: SetupRequest = {},
): Promise<RimzError | undefined> {
  try {
    if (!noSync) await syncDependencies(context, tree);
  } catch (error) {
    if (isConfined(tree) && !hasCode(error, "TIMEOUT")) return toRimzError(error);
    throw error;
  }
  if (isPrepared(tree)) return undefined;
  const failure = await runHook(context, "created", tree);
  if (!failure) {
    await recordPreparation(context, tree);
    return undefined;
  }
  const error = new RimzError(
    failure.code,
    `${tree.name} could not be prepared again: ${failure.message}`,
    failure.hint,
  );
  if (failure.timedOut) throw error;
  return error;
}
