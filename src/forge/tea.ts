// The REST API of Gitea and Forgejo, through `tea api`, which came with tea 0.12.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { scratchFolder } from "../base/files.ts";
import { ask, type Call, type ForgeCli } from "./cli.ts";
import { type ForgeComment, lastLineOf, NOBODY, ON_THE_WHOLE } from "./comments.ts";
import type { Listed } from "./progress.ts";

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

const InListing = v.object({
  ...Pull.entries,
  html_url: v.string(),
  created_at: v.string(),
  draft: v.optional(v.boolean(), false),
});

const Reviews = v.array(
  v.object({
    state: v.string(),
    dismissed: v.optional(v.boolean(), false),
    user: v.nullish(v.object({ id: v.number() })),
  }),
);

const Said = { id: v.number(), body: v.string(), user: v.nullish(v.object({ login: v.string() })) };

const FullReviews = v.array(v.object({ ...Reviews.item.entries, ...Said, comments_count: v.number() }));

const LineComments = v.array(
  v.object({
    ...Said,
    resolver: v.nullish(v.object({})),
    path: v.string(),
    diff_hunk: v.string(),
    /** The line's number on the new side, or on the old. The other is 0. */
    position: v.number(),
    original_position: v.number(),
  }),
);

const CI: Record<string, Listed["ci"]> = { success: "passed", warning: "passed", failure: "failed", error: "failed" };

/** No filter takes a branch, so the most recently changed are read. */
const MOST_PAGES = 4;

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

  async list(call, which, isWanted) {
    const found: Listed[] = [];
    const isFound = (one: number | string) => found.some(({ number, branch }) => one === number || one === branch);
    for (let page = 1; page <= MOST_PAGES && !which.every(isFound); page++) {
      const pulls = await get(call, `pulls?state=all&sort=recentupdate&limit=50&page=${page}`, v.array(InListing));
      if (pulls.length === 0) break;
      found.push(...pulls.map((pull) => listedOf(call, pull)).filter(isWanted));
    }
    const judged = async (pull: Listed) =>
      pull.state === "open" ? { ...pull, ...(await verdictsOn(call, pull)) } : pull;
    return Promise.all(found.map(judged));
  },

  async comments(call, number) {
    const reviews: v.InferOutput<typeof FullReviews> = [];
    // The server picks the size of a page, and leaves others' pending reviews out of it.
    for (let page = 1, count = 1; count > 0; page++) {
      const more = await get(call, `pulls/${number}/reviews?limit=50&page=${page}`, FullReviews);
      reviews.push(...more.filter(({ state }) => state !== "PENDING"));
      count = more.length;
    }
    const all: v.InferOutput<typeof LineComments> = [];
    for (const { id } of reviews.filter((review) => review.comments_count > 0))
      all.push(...(await get(call, `pulls/${number}/reviews/${id}/comments`, LineComments)));
    // Only the first comment of a thread is marked as resolved.
    const threadOf = (one: (typeof all)[number]) => `${one.position} ${one.original_position} ${one.path}`;
    const resolved = new Set(all.filter(({ resolver }) => resolver).map(threadOf));
    const open = all.filter((one) => !resolved.has(threadOf(one))).sort((a, b) => a.id - b.id);
    const requests = reviews.filter(({ state, dismissed }) => state === "REQUEST_CHANGES" && !dismissed);
    return [
      ...open.map(({ id, body, user, path, position, original_position: old, diff_hunk: hunk }): ForgeComment => ({
        id: String(id),
        text: body,
        author: user?.login ?? NOBODY,
        path,
        line: position || old || null,
        side: old ? "old" : "new",
        quote: lastLineOf(hunk),
      })),
      ...requests.map(({ id, body, user }) => ({
        id: `review-${id}`,
        text: body,
        author: user?.login ?? NOBODY,
        ...ON_THE_WHOLE,
      })),
    ];
  },

  async open(call, { branch, fork, target, title, body, draft }) {
    // Without a login for this host, tea would post to some other.
    await tea.checkLogin(call);
    const head = fork ? `${fork.split("/").at(-2)}:${branch}` : branch;
    // A value on the command line is split at its commas.
    using folder = scratchFolder();
    const fields = Object.entries({ head, base: target, title: draft ? `WIP: ${title}` : title, body });
    for (const [name, value] of fields) writeFileSync(join(folder.path, name), value);
    const post = [
      "--method",
      "POST",
      ...fields.flatMap(([name]) => ["--Field", `${name}=@${join(folder.path, name)}`]),
    ];
    const opened = await get(call, "pulls", v.object({ number: v.number(), html_url: v.string() }), post);
    return { number: opened.number, url: opened.html_url };
  },
};

function listedOf({ remote }: Call, { number, head, base, draft, ...pull }: v.InferOutput<typeof InListing>): Listed {
  return {
    number,
    url: pull.html_url,
    state: pull.merged ? "merged" : pull.state,
    draft,
    createdAt: pull.created_at,
    target: base.ref,
    branch: head.label,
    source: head.repo ? remote.path.replace(OWNER_AND_NAME, "") + head.repo.full_name : null,
    head: head.sha,
    ci: null,
    review: null,
  };
}

async function verdictsOn(call: Call, { number, head }: Listed): Promise<Pick<Listed, "ci" | "review">> {
  const [status, reviews] = await Promise.all([
    get(call, `commits/${head}/status`, v.object({ state: v.string(), total_count: v.number() })),
    get(call, `pulls/${number}/reviews?limit=50`, Reviews),
  ]);
  const verdicts = reviews.filter(({ state, dismissed }) => !dismissed && /^(APPROVED|REQUEST_CHANGES)$/.test(state));
  const lastOfEach = [...new Map(verdicts.map(({ user, state }) => [user?.id, state])).values()];
  return {
    ci: status.total_count > 0 ? (CI[status.state] ?? "running") : null,
    review: lastOfEach.includes("REQUEST_CHANGES") ? "changes-requested" : lastOfEach.length > 0 ? "approved" : null,
  };
}

function get<T>(call: Call, endpoint: string, schema: v.GenericSchema<unknown, T>, flags: string[] = []): Promise<T> {
  const repository = OWNER_AND_NAME.exec(call.remote.path)?.[0] ?? call.remote.path;
  const args = [...API, call.name, ...flags, `/repos/${repository}/${endpoint}`];
  return ask(tea, call, args, schema, faultIn);
}

/** tea exits with 0 whatever the HTTP status, and asks some other server when it has no login for this one. */
function faultIn(stderr: string): string | undefined {
  if (/no login matched|falling back to login/.test(stderr)) return "it has no login for the remote's host";
  return /^HTTP\/\S+ [3-5]\d\d.*$/m.exec(stderr)?.[0];
}
