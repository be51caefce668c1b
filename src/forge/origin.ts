import { findProgram } from "../base/files.ts";
import type { Repository } from "../git/repository.ts";
import type { ForgeCli } from "./cli.ts";
import { gh } from "./gh.ts";
import { glab } from "./glab.ts";
import { parseRemote, type Remote } from "./remote.ts";
import { tea } from "./tea.ts";

/** What origin is, and who can be asked about its pull requests. */
export type Origin =
  | { kind: "none" | "local"; remote?: undefined }
  | { kind: "unknown-host"; remote: Remote }
  | { kind: "not-installed" | "askable"; remote: Remote; cli: ForgeCli };

export async function findOrigin({ git }: Repository): Promise<Origin> {
  const configured = await git.ask(["config", "remote.origin.url"]);
  if (configured === undefined) return { kind: "none" };
  // url.*.insteadOf may expand a short alias into a forge's URL, or divert a forge's URL to a mirror.
  const written = parseRemote(configured);
  const remote =
    written && cliFor(written) ? written : (parseRemote(await git.text(["remote", "get-url", "origin"])) ?? written);
  if (!remote) return { kind: "local" };
  const cli = cliFor(remote);
  if (!cli) return { kind: "unknown-host", remote };
  return { kind: findProgram(cli.program) ? "askable" : "not-installed", remote, cli };
}

function cliFor({ host }: Remote): ForgeCli | undefined {
  return [gh, tea, glab].find((cli) => cli.serves(host));
}
