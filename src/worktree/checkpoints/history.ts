// Checkpoints as the JSON and the library show them.
import { pick } from "../../base/records.ts";
import { toText } from "../../git/raw-paths.ts";
import type { Tree } from "../tree/trees.ts";
import { lastSeen, listCheckpoints } from "./records.ts";

/** Newest first. */
export function historyOf(tree: Tree) {
  const checkpoints = listCheckpoints(tree);
  const seen = lastSeen(checkpoints);
  return checkpoints.map((checkpoint) => ({
    ...pick(checkpoint, "id", "at", "label", "head", "agent", "prompt", "change"),
    leftOut: checkpoint.left_out.map(toText),
    seen: checkpoint === seen,
  }));
}
