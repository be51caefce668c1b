// The line that a comment given as PATH:LINE is about.
import { RimzError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { toRaw } from "../git/raw-paths.ts";
import type { Repository } from "../git/repository.ts";
import type { Git } from "../git/run.ts";
import { takeSnapshot } from "../worktree/checkpoints/snapshot.ts";
import { baseOf } from "../worktree/proof/diff.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { Comment } from "./record.ts";

type Quoted = Pick<Comment, "path" | "line" | "side" | "quote">;

/**
 * `path` starts at the tree's top. A file that the work has deleted is read on the old side. It is read from git, so
 * that no link leads to a file outside the tree, whose text would then go to the agent.
 */
export async function quoteLine(
  repo: Repository,
  tree: Tree,
  path: string,
  line: number,
  { old = false } = {},
): Promise<Quoted> {
  using now = await takeSnapshot(repo, tree);
  const current = old ? undefined : await linesAt(now.git, now.state.files, path);
  const lines = current ?? (await linesAt(repo.git, (await baseOf(repo, tree)).commit, path));
  if (!lines || now.state.left_out.includes(toRaw(path))) {
    const problem = `${old ? "the base of " : ""}${tree.name} has no file ${path} that a review shows`;
    throw new RimzError("NOT_FOUND", problem, `\`rimz worktree diff ${tree.name} --stat\` lists the changed ones`);
  }
  const quote = lines[line - 1];
  if (quote === undefined)
    throw new RimzError("NOT_FOUND", `${path} has no line ${line}`, `it has ${plural(lines.length, "line")}`);
  return { path, line, side: current === undefined ? "old" : "new", quote: quote.includes("\0") ? null : quote };
}

/** `files` is a commit or a git tree. Undefined if it has no such file. */
export async function linesAt(git: Git, files: string, path: string): Promise<string[] | undefined> {
  const { status, stdout } = await git.run(["cat-file", "blob", `${files}:${path}`]);
  return status === 0
    ? new TextDecoder()
        .decode(stdout)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
    : undefined;
}
