// What a user writes after --from-pr, and where a forge keeps that pull request.
import { RimzError } from "../base/errors.ts";
import type { Hosting } from "./hosting.ts";
import { isSameRepository, labelOf, parseRemote, type Remote } from "./remote.ts";

const NUMBER = /^[#!]?(\d{1,15})$/;
const PAGE =
  /^(https?:\/\/.+?)\/(?:-\/)?(?:pulls?|merge_requests|pull-requests)\/(\d{1,15})(?:[/?#].*|\.diff|\.patch)?$/i;
const BITBUCKET_PAGE = /^(.+\/)?(?:projects|(users))\/([^/]+)\/repos\/([^/]+)$/;

export interface Reference {
  number: number;
  /** The repository that a URL names. */
  page: Remote | undefined;
}

/** Reads a pull request's number, or the URL of its page. */
export function parseReference(written: string): Reference {
  const text = written.trim();
  const [, repository, inUrl] = PAGE.exec(text) ?? [];
  const page = repository === undefined ? undefined : parseRemote(repository);
  const number = Number(page ? inUrl : NUMBER.exec(text)?.[1]);
  if (number) return { number, page };
  throw new RimzError(
    "USAGE",
    `\`${written}\` is not a pull request`,
    "give its number, such as 42, or the URL of its page",
  );
}

/** The first of these remotes to be the repository of a pull request's page. */
export function remoteOfPage<T extends Pick<Hosting, "addresses">>(page: Remote, remotes: T[]): T {
  const wanted = clonePathsOf(page).map((path) => ({ ...page, path }));
  const isWanted = (address: Remote) => wanted.some((clone) => isSameRepository(clone, address));
  const found = remotes.find(({ addresses }) => addresses.some(isWanted));
  if (found) return found;
  throw new RimzError(
    "USAGE",
    `that pull request belongs to ${labelOf(page)}, which is none of this repository's remotes`,
    "run this in a clone of that repository, or add it with `git remote add NAME URL`",
  );
}

/** Bitbucket Data Center has one path for a repository's pages, another for https clones and a third for ssh. */
function clonePathsOf({ path }: Remote): string[] {
  const [isBitbucket, folder = "", isPersonal, owner, name] = BITBUCKET_PAGE.exec(path) ?? [];
  const short = `${isPersonal ? "~" : ""}${owner}/${name}`;
  return isBitbucket ? [path, `${folder}scm/${short}`, short] : [path];
}

/** Where its head can be: on GitHub, Gitea and Forgejo, on GitLab, and on Bitbucket Data Center. */
export function pullRequestRefs(number: number): string[] {
  return [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`, `refs/pull-requests/${number}/from`];
}
