// Which repository a remote stands for, and who can be asked about its pull requests.
import { findProgram } from "../base/files.ts";
import { type Branches, chooseRemote, ownRemotes } from "../git/branches.ts";
import type { Repository } from "../git/repository.ts";
import type { ForgeCli } from "./cli.ts";
import { gh } from "./gh.ts";
import { glab } from "./glab.ts";
import { labelOf, parseRemote, type Remote } from "./remote.ts";
import { throughSshAlias } from "./ssh-alias.ts";
import { tea } from "./tea.ts";

export type Hosting = {
  /** The remote's name. */
  name: string;
  /** Such as `github.com/acme/app`, or a path on this machine. Unlike the name, it survives `git remote rename`. */
  repository: string;
  /** Every address that it goes by. */
  addresses: Remote[];
} & (
  | { kind: "local"; remote?: undefined }
  | { kind: "unknown-host"; remote: Remote }
  | { kind: "not-installed" | "askable"; remote: Remote; cli: ForgeCli }
);

export async function findHosting({ git }: Repository, name: string): Promise<Hosting> {
  // url.*.insteadOf may expand a short alias into a forge's URL, or divert a forge's URL to a mirror.
  const [written, used] = await Promise.all([
    git.text(["config", "--get-all", `remote.${name}.url`]).then((urls) => urls.split("\n")[0] ?? ""),
    git.text(["remote", "get-url", name]),
  ]);
  const parsed = [...new Set([written, used])].flatMap((url) => parseRemote(url) ?? []);
  const spellings = await Promise.all(parsed.map(throughSshAlias));
  const addresses = spellings.flat();
  const remote = addresses.find(cliFor) ?? spellings.at(-1)?.[0];
  if (!remote) return { name, repository: used, addresses, kind: "local" };
  const known = { name, repository: labelOf(remote).toLowerCase(), addresses, remote };
  const cli = cliFor(remote);
  if (!cli) return { ...known, kind: "unknown-host" };
  return { ...known, kind: findProgram(cli.program) ? "askable" : "not-installed", cli };
}

/** Every remote, with the one whose pull requests a bare number means first. */
export function pullRequestRemotes(repo: Repository, branches: Branches): Promise<Hosting[]> {
  const names = [chooseRemote(branches, "pull-requests") ?? [], ownRemotes(branches), branches.remotes.names].flat();
  return Promise.all([...new Set(names)].map((name) => findHosting(repo, name)));
}

/** The remote of the repository that was recorded with a pull request's number. A record without one means origin. */
export function recordedRemote(remotes: Hosting[], recorded: string | undefined): Hosting | undefined {
  if (recorded !== undefined) return remotes.find(({ repository }) => repository === recorded);
  return remotes.find(({ name }) => name === "origin") ?? remotes[0];
}

function cliFor({ host }: Remote): ForgeCli | undefined {
  return [gh, tea, glab].find((cli) => cli.serves(host));
}
