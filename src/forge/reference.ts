// What a user writes after --from-pr, and where a forge keeps that pull request.
import { RimzError } from "../base/errors.ts";
import { isSameRepository, labelOf, parseRemote, type Remote } from "./remote.ts";

const NUMBER = /^[#!]?(\d{1,15})$/;
const PAGE = /^(https?:\/\/.+?)\/(?:-\/)?(?:pulls?|merge_requests)\/(\d{1,15})(?:[/?#].*|\.diff|\.patch)?$/i;

/** The number of a pull request of `origin`, given as a number or as the URL of its page. */
export function pullRequestNumber(written: string, origin: Remote | undefined): number {
  const text = written.trim();
  const [, repository, inUrl] = PAGE.exec(text) ?? [];
  const named = repository === undefined ? undefined : parseRemote(repository);
  const number = Number(named ? inUrl : NUMBER.exec(text)?.[1]);
  if (!number) {
    throw new RimzError(
      "USAGE",
      `\`${written}\` is not a pull request`,
      "give its number, such as 42, or the URL of its page",
    );
  }
  if (!named || (origin && isSameRepository(named, origin))) return number;
  throw new RimzError(
    "USAGE",
    `that pull request belongs to ${labelOf(named)}, and origin is ${origin ? labelOf(origin) : "not on that host"}`,
    "run this in a clone of that repository, or give the number of one of origin's pull requests",
  );
}

/** Where its head can be: on GitHub, Gitea and Forgejo, and on GitLab. */
export function pullRequestRefs(number: number): string[] {
  return [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
}
