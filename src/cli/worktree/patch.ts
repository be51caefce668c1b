import { printable } from "../../base/text.ts";
import type { TreeDiff } from "../../worktree/proof/diff.ts";
import { type Format, paint, type Result } from "../output.ts";

/** A pipe gets git's exact bytes, which `git apply` needs. A screen gets nothing that could steer it. */
export function diffResult(
  name: string,
  { base, files, output }: TreeDiff,
  { format, stat }: { format: Format; stat: boolean },
): Result {
  if (format !== "text") return { data: { name, base, files, patch: stat ? null : output.toString() } };
  if (process.stdout.isTTY) return { text: output.toString().split(/\r?\n/).slice(0, -1).map(colour).join("\n") };
  process.stdout.write(output);
  return {};
}

function colour(line: string): string {
  const text = line.split("\t").map(printable).join("\t");
  if (/^(diff --git|--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/.test(line)) return paint.bold(text);
  if (line.startsWith("@@")) return paint.cyan(text);
  if (line.startsWith("+")) return paint.green(text);
  return line.startsWith("-") ? paint.red(text) : text;
}
