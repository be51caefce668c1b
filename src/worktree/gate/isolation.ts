// A confined agent commits into a private repository. Until that work has been collected, the tree cannot be judged.
import { toRimzError } from "../../base/errors.ts";
import { hasOperationFiles } from "../../git/operations.ts";
import { type IsolationChoice, readIsolation } from "../../sandbox/choice.ts";
import { hasBeenConfined, privateGitDir, type TreePaths } from "../../sandbox/paths.ts";
import { listRuns, otherLiveRuns } from "../../sandbox/runs.ts";
import type { Context } from "../tree/context.ts";
import type { ListedTree } from "../tree/trees.ts";
import { type Keep, unknown } from "./reasons.ts";

export interface IsolationState {
  isolation: IsolationChoice | null;
  running: boolean;
  /** Whether the tree's inner repositories may still be as the confined agent left them. */
  distrustNested: boolean;
  keeps: Keep[];
}

export function treePathsOf({ repo }: Context, { name, path, adminDir }: Omit<TreePaths, "commonDir">): TreePaths {
  return { name, path, adminDir, commonDir: repo.commonDir };
}

/** It only reads. */
export function inspectIsolation({ name, adminDir }: ListedTree): IsolationState {
  const state: IsolationState = { isolation: null, running: false, distrustNested: false, keeps: [] };
  try {
    state.isolation = readIsolation(adminDir) ?? null;
    if (!hasBeenConfined(adminDir)) return state;
    state.running = otherLiveRuns(adminDir).length > 0;
    state.distrustNested = listRuns(adminDir).length > 0;
  } catch (error) {
    const { message, hint } = toRimzError(error);
    return { ...state, distrustNested: true, keeps: unknown(`cannot be judged: ${message}`, hint) };
  }
  if (state.distrustNested && !state.running) {
    const fix = "`rimz gc` collects it, or says why it cannot";
    state.keeps.push(...unknown("has work from isolation that has not been collected", fix));
  }
  if (hasOperationFiles(privateGitDir(adminDir))) {
    const fix = `finish it in a shell there: \`rimz agents term -w ${name}\``;
    state.keeps.push({ reason: "operation", detail: "is in the middle of a git operation in isolation", fix });
  }
  return state;
}

/** Brings a confined tree's commits out, which moves its branch. `stop` first ends the programs that are confined in it. */
export async function collectConfinedWork(context: Context, tree: ListedTree, { stop = false } = {}): Promise<void> {
  if (!hasBeenConfined(tree.adminDir)) return;
  const { collectWork } = await import("../../sandbox/collect.ts");
  const { problem } = await collectWork(treePathsOf(context, tree), { stop });
  if (problem) context.reporter.warn(`in ${tree.name}, ${problem}`);
}
