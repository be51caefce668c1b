import { hintForRefusedWrite, RimzError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";

export function gitFailure(args: readonly string[], { status, stderr }: { status: number; stderr: string }): RimzError {
  const command = args.find((arg) => !arg.startsWith("-"));
  const emptyPointer = /^fatal: failed to read (.*\/worktrees\/[^/]+\/commondir):/m.exec(stderr)?.[1];
  return new RimzError(
    "GIT_FAILED",
    `git ${command} failed: ${stderr || `exit status ${status}`}`,
    emptyPointer
      ? `a \`git worktree add\` was cut short; in the main checkout, run \`echo ../.. > ${shellLine([emptyPointer])}\``
      : (hintForRefusedWrite(stderr) ?? "fix what git reports, then run the command again"),
  );
}

/** The files for whose sake a checkout or merge refused. Git looks for them before it writes anything. */
export function filesInTheWay({ status, stderr }: { status: number; stderr: string }): string[] | undefined {
  if (status === 0 || !/would be (overwritten|removed)|would lose untracked/.test(stderr)) return undefined;
  return stderr.match(/(?<=^\t).*/gm) ?? [stderr];
}
