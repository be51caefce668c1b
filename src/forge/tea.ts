// The REST API of Gitea and Forgejo, through `tea api`, which came with tea 0.12.
import * as v from "valibot";
import { ask, type Call, type ForgeCli } from "./cli.ts";

const Side = v.object({
  /** The branch's name. */
  label: v.string(),
  /** The same, or `refs/pull/N/head` where there is no such branch. */
  ref: v.string(),
  sha: v.string(),
  repo: v.nullish(v.object({ id: v.number(), full_name: v.string() })),
});

const Pull = v.object({
  number: v.number(),
  state: v.picklist(["open", "closed"]),
  merged: v.boolean(),
  merge_commit_sha: v.nullish(v.string(), null),
  allow_maintainer_edit: v.optional(v.boolean(), true),
  base: Side,
  head: Side,
});

/** The last two parts of a repository's path. What comes before them is the folder that the forge is served from. */
const OWNER_AND_NAME = /[^/]+\/[^/]+$/;

const API = ["api", "--include", "--remote"];

export const tea: ForgeCli = {
  program: "tea",
  serves: (host) => /gitea|forgejo|codeberg/.test(host),
  login: (host) => `tea login add --url https://${host}`,
  checkLogin: (call) => ask(tea, call, [...API, call.name, "/user"], v.object({ login: v.string() }), faultIn),

  async view(call, number) {
    const { head, base, ...pull } = await get(call, `pulls/${number}`, Pull);
    const known = { state: pull.merged ? "merged" : pull.state, target: base.ref } as const;
    if (!head.repo || !head.label) return { ...known, head: null };
    if (head.repo.id === base.repo?.id) return { ...known, head: { branch: head.label, fork: null } };
    if (head.ref.startsWith("refs/pull/")) return { ...known, head: null };
    const path = call.remote.path.replace(OWNER_AND_NAME, "") + head.repo.full_name;
    return { ...known, head: { branch: head.ref, fork: { path, maintainersCanPush: pull.allow_maintainer_edit } } };
  },

  async findMerge(call, which) {
    const pull =
      typeof which === "number"
        ? await get(call, `pulls/${which}`, Pull)
        : (await get(call, "pulls?state=closed&sort=recentupdate&limit=50", v.array(Pull))).find(
            ({ merged, head }) => merged && head.label === which,
          );
    if (!pull?.merged) return undefined;
    const commits = await get(call, `pulls/${pull.number}/commits?limit=50`, v.array(v.object({ sha: v.string() })));
    return {
      number: pull.number,
      commits: [pull.head.sha, ...commits.map(({ sha }) => sha)],
      target: pull.base.ref,
      mergeCommit: pull.merge_commit_sha,
    };
  },
};

function get<T>(call: Call, endpoint: string, schema: v.GenericSchema<unknown, T>): Promise<T> {
  const repository = OWNER_AND_NAME.exec(call.remote.path)?.[0] ?? call.remote.path;
  const args = [...API, call.name, `/repos/${repository}/${endpoint}`];
  return ask(tea, call, args, schema, faultIn);
}

/** tea exits with 0 whatever the HTTP status, and asks some other server when it has no login for this one. */
function faultIn(stderr: string): string | undefined {
  if (stderr.includes("no login matched")) return "it has no login for the remote's host";
  return /^HTTP\/\S+ [3-5]\d\d.*$/m.exec(stderr)?.[0];
}
