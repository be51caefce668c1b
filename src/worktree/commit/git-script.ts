import type { Capture } from "../../base/child/captured.ts";
import { STAND_IN_IDENTITY } from "../../git/environment.ts";
import { NO_HOOKS_FLAGS } from "../../git/hooks.ts";
import { isConfined } from "../../sandbox/choice.ts";
import { captureInTree } from "../run-command.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

const TIMEOUT_MS = 10 * 60_000;
const OUTPUT_SHOWN = 500;

export interface GitScript extends Partial<Pick<Capture, "tag" | "stop">> {
  lines: string[];
  /** The script's `$1`. */
  message: string;
  onOutput?: (bytes: Buffer) => void;
}

/** Runs git without hooks, confined as the tree is, since its filters may live there. Returns how it failed, if it did. */
export async function runGitScript(context: Context, tree: Tree, { lines, message, tag, stop, onOutput }: GitScript) {
  const script = [
    "set -e",
    `git() { command git ${NO_HOOKS_FLAGS} -c gc.auto=0 -c maintenance.auto=false "$@"; }`,
    ...lines,
  ];
  const hasIdentity = (await context.repo.git.run(["var", "GIT_COMMITTER_IDENT"])).status === 0;
  const env = {
    ...(!isConfined(tree) && { GIT_DIR: tree.adminDir, GIT_WORK_TREE: tree.path }),
    ...(!hasIdentity && STAND_IN_IDENTITY),
  };

  let output = "";
  const keepOutput = (bytes: Buffer) => (output = (output + bytes.toString()).slice(-OUTPUT_SHOWN));
  const { exitCode, reason } = await captureInTree(
    context,
    tree,
    { argv: ["/bin/sh", "-c", script.join("\n"), "sh", message], env },
    { limit: { ms: TIMEOUT_MS }, output: onOutput ? [onOutput, keepOutput] : [keepOutput], daemons: "end", tag, stop },
  );
  stop?.throwIfAborted();
  return exitCode === 0 ? undefined : output.trim() || reason;
}
