import { normalize, relative, resolve } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { printable } from "../../base/text.ts";
import type { TreeDiff } from "../../worktree/proof/diff.ts";
import { type Format, paint, type Result } from "../output.ts";

export const PATHS_ARG = { describe: "Only these files and folders", takes: "many", complete: "path" } as const;

/** Paths as git takes them at a tree's top. They start where the caller stands, if that is in one of the `checkouts`. */
export function pathspecsOf(written: string[], checkouts: (string | undefined)[]): string[] {
  return written.map((path) => {
    if (path.startsWith(":")) return path;
    const checkout = checkouts.find((folder) => folder && isInside(folder, resolve(path)));
    const fromTop = checkout ? relative(checkout, resolve(path)) || "." : normalize(path);
    if (!/^(\/|\.\.(\/|$))/.test(fromTop)) return fromTop;
    throw new RimzError(
      "USAGE",
      `${path} is outside the tree`,
      "give a path inside it, or inside the checkout that you stand in",
    );
  });
}

/** A pipe gets git's exact bytes, which `git apply` needs. A screen gets nothing that could steer it. */
export function diffResult(
  name: string,
  { base, files, output }: TreeDiff,
  { format, stat }: { format: Format; stat: boolean },
): Result {
  if (format !== "text") return { data: { name, base, files, patch: stat ? null : output.toString() } };
  if (process.stdout.isTTY)
    return { pagedAs: "diff", text: output.toString().split(/\r?\n/).slice(0, -1).map(colour).join("\n") };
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
