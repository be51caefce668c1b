// GitLab's REST and GraphQL APIs, through `glab api`, which exits with 1 on an HTTP error.
import * as v from "valibot";
import { ask, type Call, type ForgeCli } from "./cli.ts";
import { type ForgeComment, NOBODY, ON_THE_WHOLE } from "./comments.ts";
import type { Listed } from "./progress.ts";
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

const PAGE = `pageInfo { hasNextPage endCursor } nodes { iid webUrl state draft createdAt sourceBranch targetBranch
  diffHeadSha sourceProject { fullPath } headPipeline { status } detailedMergeStatus approvedBy { nodes { id } } }`;

const CI: Record<string, Listed["ci"]> = { SUCCESS: "passed", FAILED: "failed", CANCELED: null, SKIPPED: null };

const Node = v.pipe(
  v.object({
    iid: v.string(),
    webUrl: v.string(),
    state: v.string(),
    draft: v.boolean(),
    createdAt: v.string(),
    sourceBranch: v.string(),
    targetBranch: v.string(),
    diffHeadSha: v.nullable(v.string()),
    sourceProject: v.nullable(v.object({ fullPath: v.string() })),
    headPipeline: v.nullable(v.object({ status: v.string() })),
    detailedMergeStatus: v.nullable(v.string()),
    approvedBy: v.nullable(v.object({ nodes: v.array(v.unknown()) })),
  }),
  v.transform(({ state, draft, createdAt, headPipeline: pipeline, detailedMergeStatus: status, ...node }): Listed => {
    const isApproved = Boolean(node.approvedBy?.nodes.length) && status !== "NOT_APPROVED";
    return {
      number: Number(node.iid),
      url: node.webUrl,
      state: state === "merged" || state === "closed" ? state : "open",
      draft,
      createdAt,
      target: node.targetBranch,
      branch: node.sourceBranch,
      source: node.sourceProject?.fullPath ?? null,
      head: node.diffHeadSha ?? "",
      ci: pipeline && (pipeline.status in CI ? (CI[pipeline.status] ?? null) : "running"),
      review: status === "REQUESTED_CHANGES" ? "changes-requested" : isApproved ? "approved" : null,
    };
  }),
);

const Page = v.object({
  data: v.object({
    project: v.object({
      mergeRequests: v.object({
        pageInfo: v.object({ hasNextPage: v.boolean(), endCursor: v.nullable(v.string()) }),
        nodes: v.array(Node),
      }),
    }),
  }),
});

const Sha = v.nullish(v.pipe(v.string(), v.hexadecimal()));

const Note = v.object({
  id: v.number(),
  body: v.string(),
  author: v.nullish(v.object({ username: v.string() })),
  /** False for the forge's own notes, and for a comment that starts no thread. */
  resolvable: v.boolean(),
  resolved: v.nullish(v.boolean()),
  position: v.nullish(
    v.object({
      base_sha: Sha,
      head_sha: Sha,
      old_path: v.nullish(v.string(), null),
      new_path: v.nullish(v.string(), null),
      old_line: v.nullish(v.number(), null),
      new_line: v.nullish(v.number(), null),
    }),
  ),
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

  async list(call, which) {
    // A request that is given both filters finds only what passes both.
    const iids = which.filter((one) => typeof one === "number").map(String);
    const sourceBranches = which.filter((one) => typeof one === "string");
    const filters = Object.entries({ iids, sourceBranches }).filter(([, values]) => values.length > 0);
    const lists = filters.map(([name, values]) => listWhere(call, `${name}: ${JSON.stringify(values)}`));
    return (await Promise.all(lists)).flat();
  },

  async comments(call, number) {
    const notes: v.InferOutput<typeof Note>[] = [];
    for (let page = 1, isFull = true; isFull; page++) {
      const path = `${listOf(call)}/${number}/discussions?per_page=100&page=${page}`;
      const threads = await get(call, path, v.array(v.object({ notes: v.array(Note) })));
      notes.push(...threads.flatMap((thread) => thread.notes));
      isFull = threads.length === 100;
    }
    return notes
      .filter(({ resolvable, resolved }) => resolvable && !resolved)
      .map(({ id, body, author, position: at }): ForgeComment => {
        const said = { id: String(id), text: body, author: author?.username ?? NOBODY, ...ON_THE_WHOLE };
        if (!at) return said;
        return at.new_line || !at.old_line
          ? { ...said, path: at.new_path, line: at.new_line, commit: at.head_sha }
          : { ...said, path: at.old_path, line: at.old_line, commit: at.base_sha, side: "old" };
      });
  },

  async open(call, { branch, fork, target, title, body, draft }) {
    const project = (path: string) => `projects/${encodeURIComponent(path)}`;
    const { id } = await get(call, project(call.remote.path), v.object({ id: v.number() }));
    const fields = {
      source_branch: branch,
      target_branch: target,
      target_project_id: id,
      title: draft ? `Draft: ${title}` : title,
      description: body,
    };
    const endpoint = `${project(fork ?? call.remote.path)}/merge_requests`;
    const opened = await get(call, endpoint, v.object({ iid: v.number(), web_url: v.string() }), fields);
    return { number: opened.iid, url: opened.web_url };
  },
};

async function listWhere(call: Call, filter: string, after: string | null = null): Promise<Listed[]> {
  const requests = `mergeRequests(${filter}, first: 100, after: ${JSON.stringify(after)}) { ${PAGE} }`;
  const query = `query { project(fullPath: ${JSON.stringify(call.remote.path)}) { ${requests} } }`;
  const { pageInfo, nodes } = (await get(call, "graphql", Page, { query })).data.project.mergeRequests;
  return pageInfo.hasNextPage ? [...nodes, ...(await listWhere(call, filter, pageInfo.endCursor))] : nodes;
}

function listOf({ remote }: Call): string {
  return `projects/${encodeURIComponent(remote.path)}/merge_requests`;
}

/**
 * With `body` it posts that. As a flag, even --raw-field, a title such as `[fix]` would become a list.
 * --hostname takes no port. A login is stored under HOST:PORT, or under HOST with the port in its `api_host`.
 */
function get<T>(plain: Call, path: string, schema: v.GenericSchema<unknown, T>, body?: object): Promise<T> {
  const call = body ? { ...plain, input: JSON.stringify(body) } : plain;
  const endpoint = body
    ? [path, "--method", "POST", "--header", "Content-Type: application/json", "--input", "-"]
    : [path];
  const { host } = call.remote;
  const hostname = withoutPort(host);
  const byName = () => ask(glab, call, ["api", "--hostname", hostname, ...endpoint], schema);
  if (hostname === host) return byName();
  const byPort = ask(glab, { ...call, env: { GITLAB_HOST: host } }, ["api", ...endpoint], schema);
  return byPort.catch(() => byName().catch(() => byPort));
}
