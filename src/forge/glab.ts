// GitLab's REST API, through `glab api`, which exits with 1 on an HTTP error.
import * as v from "valibot";
import { ask, type Call, type ForgeCli } from "./cli.ts";
import { withoutPort } from "./remote.ts";

const MergeRequest = v.object({
  iid: v.number(),
  state: v.string(),
  source_branch: v.string(),
  target_branch: v.string(),
  /** Null once the fork is deleted. */
  source_project_id: v.nullable(v.number()),
  target_project_id: v.number(),
  /** Sent only for a fork. */
  allow_collaboration: v.nullish(v.boolean(), false),
  sha: v.nullable(v.string()),
  merge_commit_sha: v.nullish(v.string()),
  squash_commit_sha: v.nullish(v.string()),
});

export const glab: ForgeCli = {
  program: "glab",
  serves: (host) => host.includes("gitlab"),
  login: (host) => `glab auth login --hostname ${host}`,
  checkLogin: (call) => get(call, "user", v.object({ username: v.string() })),

  async view(call, number) {
    const request = await get(call, `${listOf(call)}/${number}`, MergeRequest);
    const { source_branch: branch, target_branch: target, source_project_id: source } = request;
    // `locked` is an open one in the moment of its merge.
    const state = request.state === "merged" || request.state === "closed" ? request.state : "open";
    if (source === null) return { state, target, head: null };
    if (source === request.target_project_id) return { state, target, head: { branch, fork: null } };
    const project = await get(call, `projects/${source}`, v.object({ path_with_namespace: v.string() }));
    const fork = { path: project.path_with_namespace, maintainersCanPush: request.allow_collaboration };
    return { state, target, head: { branch, fork } };
  },

  async findMerge(call, which) {
    const fromBranch = `${listOf(call)}?state=merged&source_branch=${encodeURIComponent(which)}`;
    const [request] =
      typeof which === "number"
        ? [await get(call, `${listOf(call)}/${which}`, MergeRequest)]
        : await get(call, fromBranch, v.array(MergeRequest));
    if (request?.state !== "merged" || !request.sha) return undefined;
    const listing = `${listOf(call)}/${request.iid}/commits?per_page=100`;
    const commits = await get(call, listing, v.array(v.object({ id: v.string() })));
    return {
      number: request.iid,
      commits: [request.sha, ...commits.map(({ id }) => id)],
      target: request.target_branch,
      mergeCommit: request.merge_commit_sha ?? request.squash_commit_sha ?? null,
    };
  },
};

function listOf({ remote }: Call): string {
  return `projects/${encodeURIComponent(remote.path)}/merge_requests`;
}

/** --hostname takes no port. A login is stored under HOST:PORT, or under HOST with the port in its `api_host`. */
function get<T>(call: Call, endpoint: string, schema: v.GenericSchema<unknown, T>): Promise<T> {
  const { host } = call.remote;
  const hostname = withoutPort(host);
  const byName = () => ask(glab, call, ["api", "--hostname", hostname, endpoint], schema);
  if (hostname === host) return byName();
  const byPort = ask(glab, { ...call, env: { GITLAB_HOST: host } }, ["api", endpoint], schema);
  return byPort.catch(() => byName().catch(() => byPort));
}
