// What the forge last said of a tree's pull request.
import { join } from "node:path";
import * as v from "valibot";
import { deleteFile, entryAt } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import { Progress } from "../../forge/progress.ts";
import type { Tree } from "./trees.ts";

export const LastAnswer = v.object({ ...Progress.entries, askedAt: v.string() });
export type LastAnswer = v.InferOutput<typeof LastAnswer>;

/** `id` is the tree's, since a slot of the pool keeps its admin folder from one user to the next. */
export const answerFormat = recordFormat("pull request record", 1, v.object({ id: v.string(), pull: LastAnswer }));

const pathOf = ({ adminDir }: Tree) => join(adminDir, "rimz-pull-request.json");

export function lastAnswerOf(tree: Tree): LastAnswer | null {
  const kept = answerFormat.tryRead(pathOf(tree));
  return kept?.id === tree.marker.id ? kept.pull : null;
}

export function keepAnswer(tree: Tree, progress: Progress & { askedAt?: string }): LastAnswer {
  const pull = v.parse(LastAnswer, { askedAt: new Date().toISOString(), ...progress });
  // Writing would bring back the folder of a tree that was removed during the wait.
  if (entryAt(tree.adminDir)) answerFormat.write(pathOf(tree), { id: tree.marker.id, pull }, { durable: false });
  return pull;
}

export function forgetAnswer(tree: Tree): void {
  deleteFile(pathOf(tree));
}
