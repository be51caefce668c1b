// What a tree was last asked to do. The record lies in its admin folder, and so leaves and comes back with it.
import { join } from "node:path";
import * as v from "valibot";
import { messageOf } from "../../base/errors.ts";
import { recordFormat } from "../../base/records.ts";
import type { Reporter } from "../../base/reporter.ts";
import { excerpt } from "../../base/text.ts";
import type { Tree } from "./trees.ts";

/** `id` is the tree's, since a slot of the pool keeps its admin folder from one user to the next. */
export const promptFormat = recordFormat("prompt record", 1, v.object({ id: v.string(), line: v.string() }));

const LONGEST_LINE = 200;

const pathOf = ({ adminDir }: Tree) => join(adminDir, "rimz-prompt.json");

export function firstLine(prompt = ""): string | null {
  return excerpt(prompt.trim().split(/[\r\n]/, 1)[0] ?? "", LONGEST_LINE) || null;
}

export function keepPrompt(tree: Tree, prompt: string | undefined, reporter: Reporter): void {
  const line = firstLine(prompt);
  try {
    if (line) promptFormat.write(pathOf(tree), { id: tree.marker.id, line }, { durable: false });
  } catch (error) {
    reporter.warn(`\`rimz status\` will not show this prompt: ${messageOf(error)}`);
  }
}

export function promptOf(tree: Tree): string | null {
  const kept = promptFormat.tryRead(pathOf(tree));
  return kept?.id === tree.marker.id ? kept.line : null;
}
