// GitHub, through `gh pr view --json`. It exits with 4 when logged out, and with 1 for any other failure.
import * as v from "valibot";
import { ask, type Call, type ForgeCli } from "./cli.ts";
import { labelOf } from "./remote.ts";

const State = v.pipe(v.string(), v.toLowerCase(), v.picklist(["open", "closed", "merged"]));
const Commit = v.object({ oid: v.string() });

const Viewed = v.object({
  state: v.optional(State, "open"),
  baseRefName: v.string(),
  headRefName: v.string(),
  isCrossRepository: v.boolean(),
  // For a deleted fork the repository is null, and the owner may be left with an empty login.
  headRepository: v.nullish(v.object({ name: v.string() })),
  headRepositoryOwner: v.nullish(v.object({ login: v.string() })),
  maintainerCanModify: v.optional(v.boolean(), true),
});

const Outcome = v.object({
  number: v.number(),
  state: State,
  baseRefName: v.string(),
  headRefOid: v.string(),
  /** The first hundred. */
  commits: v.nullish(v.array(Commit), []),
  mergeCommit: v.nullish(Commit),
});

export const gh: ForgeCli = {
  program: "gh",
  serves: (host) => host === "github.com",
  login: (host) => `gh auth login --hostname ${host}`,
  checkLogin: (call) => ask(gh, call, ["api", "--hostname", call.remote.host, "user"], v.object({ login: v.string() })),

  async view(call, number) {
    const pull = await ask(gh, call, viewArguments(call, number, Viewed), Viewed);
    const { state, baseRefName: target, headRefName: branch, headRepository, headRepositoryOwner } = pull;
    if (!pull.isCrossRepository) return { state, target, head: { branch, fork: null } };
    if (!headRepository?.name || !headRepositoryOwner?.login) return { state, target, head: null };
    const path = `${headRepositoryOwner.login}/${headRepository.name}`;
    return { state, target, head: { branch, fork: { path, maintainersCanPush: pull.maintainerCanModify } } };
  },

  async findMerge(call, which) {
    if (String(which).startsWith("-")) return undefined;
    const pull = await ask(gh, call, viewArguments(call, which, Outcome), Outcome);
    if (pull.state !== "merged") return undefined;
    return {
      number: pull.number,
      commits: [pull.headRefOid, ...pull.commits.map(({ oid }) => oid)],
      target: pull.baseRefName,
      mergeCommit: pull.mergeCommit?.oid ?? null,
    };
  },
};

/** Without --repo, gh would choose among the remotes itself. */
function viewArguments({ remote }: Call, which: number | string, { entries }: { entries: object }): string[] {
  return ["pr", "view", String(which), "--repo", labelOf(remote), "--json", Object.keys(entries).join(",")];
}
