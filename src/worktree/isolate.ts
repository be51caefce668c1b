import { type IsolationChoice, recordIsolation } from "../sandbox/choice.ts";
import { shelveHooks } from "./seed/apply.ts";
import type { Tree } from "./tree/trees.ts";

/** Call it before anything is started in the tree under this choice. */
export async function isolateTree(tree: Tree, choice: IsolationChoice): Promise<void> {
  await recordIsolation(tree.adminDir, choice);
  if (choice.mode !== "host") shelveHooks(tree);
}
