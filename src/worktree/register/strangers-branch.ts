// A branch that holds a stranger's pull request says so in git's config, which outlasts its tree and follows a rename.
import { RimzError } from "../../base/errors.ts";
import { shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { withRepositoryLock } from "../tree/context.ts";

/** Under branch.NAME. Its value is the pull request's number. */
export const STRANGER_KEY = "rimz-stranger";

export function markStrangersBranch(repo: Repository, branch: string, number: number | null) {
  const key = `branch.${branch}.${STRANGER_KEY}`;
  return withRepositoryLock(repo, () =>
    repo.git.run(["config", ...(number === null ? ["--unset", key] : [key, String(number)])]),
  );
}

/** An ordinary tree or slot that started from such a branch would be seeded, and would run its code. */
export async function refuseStrangersBranch(repo: Repository, ref: string): Promise<void> {
  const number = await strangersPullRequestOn(repo, ref);
  if (number !== undefined) throw holdsStrangersCode(shortRef(ref), number);
}

export function strangersPullRequestOn(repo: Repository, ref: string): Promise<string | undefined> {
  return repo.git.ask(["config", `branch.${shortRef(ref)}.${STRANGER_KEY}`]);
}

export function holdsStrangersCode(name: string, number: string): RimzError {
  return new RimzError(
    "NEEDS_CONFIRMATION",
    `\`${name}\` holds pull request ${number}, a stranger's, whose code would be given your seeds and hooks`,
    `open it without them by --from-pr ${number}, or read it first and launch there with --trust-pr`,
  );
}
