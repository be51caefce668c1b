// GitHub, through `gh pr` and, for many branches at once, `gh api graphql`.
// It exits with 4 when logged out, and with 1 for any other failure.
import * as v from "valibot";
import { ask, askForText, type Call, type ForgeCli, PrintedAddress } from "./cli.ts";
import { type ForgeComment, lastLineOf, NOBODY, ON_THE_WHOLE } from "./comments.ts";
import type { Listed } from "./progress.ts";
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

const FIELDS = `fragment Pull on PullRequest { number url state isDraft createdAt baseRefName headRefName headRefOid
  headRepository { nameWithOwner } reviewDecision latestOpinionatedReviews(first: 20) { nodes { state } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } }`;

/** The pull requests of forks whose branch has the same name count too. */
const NEWEST_OF_A_NAME = 30;

const CI: Record<string, Listed["ci"]> = { SUCCESS: "passed", FAILURE: "failed", ERROR: "failed" };

const Rollup = v.nullable(v.object({ state: v.string() }));

const Pull = v.pipe(
  v.object({
    number: v.number(),
    url: v.string(),
    state: State,
    isDraft: v.boolean(),
    createdAt: v.string(),
    baseRefName: v.string(),
    headRefName: v.string(),
    headRefOid: v.string(),
    headRepository: v.nullable(v.object({ nameWithOwner: v.string() })),
    /** Null where no rule asks for reviews. */
    reviewDecision: v.nullable(v.string()),
    latestOpinionatedReviews: v.nullish(v.object({ nodes: v.array(v.object({ state: v.string() })) }), { nodes: [] }),
    commits: v.object({ nodes: v.array(v.object({ commit: v.object({ statusCheckRollup: Rollup }) })) }),
  }),
  v.transform(({ number, url, state, createdAt, ...pull }): Listed => {
    const ci = pull.commits.nodes[0]?.commit.statusCheckRollup?.state;
    const said = pull.reviewDecision
      ? [pull.reviewDecision]
      : pull.latestOpinionatedReviews.nodes.map((one) => one.state);
    return {
      number,
      url,
      state,
      createdAt,
      draft: pull.isDraft,
      target: pull.baseRefName,
      branch: pull.headRefName,
      source: pull.headRepository?.nameWithOwner ?? null,
      head: pull.headRefOid,
      ci: ci ? (CI[ci] ?? "running") : null,
      review: said.includes("CHANGES_REQUESTED") ? "changes-requested" : said.includes("APPROVED") ? "approved" : null,
    };
  }),
);

const Answers = v.object({
  data: v.object({ repository: v.record(v.string(), v.union([v.object({ nodes: v.array(Pull) }), Pull])) }),
});

const SAID = "id body state author { login }";
const Said = v.object({
  id: v.string(),
  body: v.string(),
  state: v.string(),
  author: v.nullable(v.object({ login: v.string() })),
});

const Discussion = v.object({
  latestOpinionatedReviews: v.nullish(v.object({ nodes: v.array(Said) }), { nodes: [] }),
  reviewThreads: v.object({
    pageInfo: v.object({ hasNextPage: v.boolean(), endCursor: v.nullable(v.string()) }),
    nodes: v.array(
      v.object({
        isResolved: v.boolean(),
        path: v.string(),
        /** Null once the line has changed, and both for a comment on the file. */
        line: v.nullable(v.number()),
        originalLine: v.nullable(v.number()),
        diffSide: v.string(),
        comments: v.object({ nodes: v.array(v.object({ ...Said.entries, diffHunk: v.string() })) }),
      }),
    ),
  }),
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

  async list(call, which) {
    const questions = which.map((one, index) =>
      typeof one === "number"
        ? `q${index}: pullRequest(number: ${one}) { ...Pull }`
        : `q${index}: pullRequests(headRefName: ${JSON.stringify(one)}, last: ${NEWEST_OF_A_NAME}) { nodes { ...Pull } }`,
    );
    const { data } = await askRepository(call, questions.join(" "), Answers, FIELDS);
    return Object.values(data.repository).flatMap((answer) => ("nodes" in answer ? answer.nodes : answer));
  },

  comments: (call, number) => commentsAfter(call, number, null),

  open(call, { branch, fork, target, title, body, draft }) {
    const head = fork ? `${fork.split("/")[0]}:${branch}` : branch;
    const where = ["--repo", labelOf(call.remote), "--base", target, "--head", head];
    const args = ["pr", "create", ...where, "--title", title, "--body", body, ...(draft ? ["--draft"] : [])];
    return askForText(gh, call, args, PrintedAddress);
  },
};

async function commentsAfter(call: Call, number: number, after: string | null): Promise<ForgeComment[]> {
  const question = `pullRequest(number: ${number}) { latestOpinionatedReviews(first: 100) { nodes { ${SAID} } }
    reviewThreads(first: 50, after: ${JSON.stringify(after)}) { pageInfo { hasNextPage endCursor }
      nodes { isResolved path line originalLine diffSide comments(first: 100) { nodes { ${SAID} diffHunk } } } } }`;
  const answer = v.object({ data: v.object({ repository: v.object({ pullRequest: Discussion }) }) });
  const { latestOpinionatedReviews, reviewThreads } = (await askRepository(call, question, answer)).data.repository
    .pullRequest;
  const said = ({ id, body, author }: v.InferOutput<typeof Said>) => ({
    id,
    text: body,
    author: author?.login ?? NOBODY,
  });
  const onLines = reviewThreads.nodes.flatMap(({ isResolved, path, diffSide, comments, ...thread }) => {
    const line = thread.line ?? thread.originalLine;
    const place = { path, line, side: diffSide === "LEFT" ? "old" : "new" } as const;
    const open = comments.nodes.filter(({ state }) => !isResolved && state !== "PENDING");
    return open.map((one) => ({ ...said(one), ...place, quote: line ? lastLineOf(one.diffHunk) : null }));
  });
  const { hasNextPage, endCursor } = reviewThreads.pageInfo;
  if (hasNextPage) return [...onLines, ...(await commentsAfter(call, number, endCursor))];
  const requests = latestOpinionatedReviews.nodes.filter(({ state }) => state === "CHANGES_REQUESTED");
  return [...onLines, ...requests.map((review) => ({ ...said(review), ...ON_THE_WHOLE }))];
}

function askRepository<T>(call: Call, fields: string, schema: v.GenericSchema<unknown, T>, fragments = ""): Promise<T> {
  const [owner, name] = call.remote.path.split("/").map((part) => JSON.stringify(part));
  const query = `query { repository(owner: ${owner}, name: ${name}) { ${fields} } } ${fragments}`;
  return ask(gh, call, ["api", "--hostname", call.remote.host, "graphql", "--raw-field", `query=${query}`], schema);
}

/** Without --repo, gh would choose among the remotes itself. */
function viewArguments({ remote }: Call, which: number | string, { entries }: { entries: object }): string[] {
  return ["pr", "view", String(which), "--repo", labelOf(remote), "--json", Object.keys(entries).join(",")];
}
