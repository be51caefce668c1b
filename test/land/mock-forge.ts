// The real gh, glab or tea, and a server that answers as their forge would for the bare repository $ROOT/origin.git.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { findProgram } from "../../src/base/files.ts";

export const HOSTS = { gh: "github.com", glab: "gitlab.test", tea: "gitea.test" };

export async function startForge(world, cli) {
  const program = findProgram(cli);
  if (!program) world.skip(`needs ${cli}`);
  /** `mode` is `refused` or `slow`. `listings` counts the requests for pull requests by branch. */
  const forge = {
    pulls: [],
    listings: 0,
    mode: undefined,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
  const server = createServer((request, response) => void serve(request, response));
  async function serve(request, response) {
    const body = await text(request);
    if (forge.mode === "slow") return;
    for (const pull of forge.pulls.filter(({ state, source }) => state === "open" && source === "acme/app"))
      pull.head = await world.sh(`git -C $ROOT/origin.git rev-parse ${pull.branch}`);
    const answer = forge.mode === "refused" ? undefined : ANSWERS[cli](forge, request.url, JSON.parse(body || "{}"));
    response.writeHead(answer ? 200 : 401, { "content-type": "application/json" });
    response.end(JSON.stringify(answer ?? { message: "401 Bad credentials" }));
  }
  await once(cli === "gh" ? server.listen(`${world.root}/forge.socket`) : server.listen(0, "127.0.0.1"), "listening");

  const host = HOSTS[cli];
  const address = `127.0.0.1:${server.address().port ?? 1}`;
  world.write("home/.config/gh/config.yml", `version: "1"\nhttp_unix_socket: ${world.root}/forge.socket\n`);
  const login = `hosts:\n  ${host}:\n    token: test\n    api_host: ${address}\n    api_protocol: http\n`;
  world.write("home/.config/glab-cli/config.yml", `check_update: false\ntelemetry: false\n${login}`, { mode: 0o600 });
  world.write(
    "home/.config/tea/config.yml",
    `logins:\n- {name: test, url: "http://${address}", ssh_host: ${host}, token: test}\n`,
  );
  // With a proxy that cannot exist, nothing leaves by another way.
  const env = "GH_TOKEN=test GH_TELEMETRY=false DO_NOT_TRACK=1 HTTPS_PROXY=127.0.0.1:0 HTTP_PROXY=127.0.0.1:0";
  world.program(cli, `#!/bin/sh\n${env} exec '${program}' "$@"\n`);
  // Only for ssh can a login of tea's have another address than the remote.
  const url = cli === "tea" ? `git@${host}:acme/app.git` : `https://${host}/acme/app.git`;
  await world.sh(`publish; git config --global "url.$ROOT/origin.git.insteadOf" ${url}
    git remote set-url origin ${url}`);
  return forge;
}

export function addPull(forge, pull) {
  const usual = { state: "open", source: "acme/app", target: "main", draft: false, head: "0".repeat(40) };
  forge.pulls.push({ ...usual, number: forge.pulls.length + 1, createdAt: new Date().toISOString(), ...pull });
  return forge.pulls.at(-1);
}

const ANSWERS = {
  gh(forge, _url, { query = "", variables = {} }) {
    const nodeOf = (pull) => ({
      id: `PR${pull.number}`,
      number: pull.number,
      url: `https://github.com/acme/app/pull/${pull.number}`,
      state: pull.state.toUpperCase(),
      isDraft: pull.draft,
      createdAt: pull.createdAt,
      baseRefName: pull.target,
      headRefName: pull.branch,
      headRefOid: pull.head,
      headRepository: { nameWithOwner: pull.source },
      reviewDecision: pull.approved ? "APPROVED" : null,
      commits: { nodes: [{ commit: { oid: pull.head, statusCheckRollup: pull.fails ? { state: "FAILURE" } : null } }] },
    });
    const from = (name) => ({ nodes: forge.pulls.filter(({ branch }) => branch === name).map(nodeOf) });
    if (query.includes("createPullRequest")) {
      const { headRefName: branch, baseRefName: target, title, body, draft } = variables.input;
      const { id, url } = nodeOf(addPull(forge, { branch, target, title, body, draft }));
      return { data: { createPullRequest: { pullRequest: { id, url } } } };
    }
    if (query.includes("PullRequestForBranch")) {
      const nodes = from(variables.headRefName).nodes.filter(({ state }) => variables.states?.includes(state) ?? true);
      const own = nodes.filter(({ headRepository }) => headRepository.nameWithOwner === "acme/app");
      return { data: { repository: { pullRequests: { nodes: own.reverse() } } } };
    }
    if (query.includes("reviewThreads")) {
      // One to a page.
      const { threads } = forge.pulls[/number: (\d+)/.exec(query)[1] - 1];
      const at = Number(JSON.parse(/after: (null|"\d+")/.exec(query)[1]));
      const { id, author, text: body, path, line, old, quote, resolved = false } = threads[at];
      const comment = {
        id: `C${id}`,
        body,
        state: "SUBMITTED",
        author: { login: author },
        diffHunk: `@@ -5 +5 @@\n+${quote}`,
      };
      const place = { path, line: old ? null : line, originalLine: line, diffSide: old ? "LEFT" : "RIGHT" };
      const pageInfo = { hasNextPage: at + 1 < threads.length, endCursor: String(at + 1) };
      const nodes = [{ isResolved: resolved, ...place, comments: { nodes: [comment] } }];
      return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } };
    }
    if (query.includes("RepositoryInfo"))
      return {
        data: { repository: { id: "R", name: "app", owner: { login: "acme" }, defaultBranchRef: { name: "main" } } },
      };
    forge.listings++;
    const questions = [...query.matchAll(/(q\d+): pullRequests\(headRefName: (".*?")/g)];
    return {
      data: { repository: Object.fromEntries(questions.map(([, key, name]) => [key, from(JSON.parse(name))])) },
    };
  },

  tea(forge, url, { head: branch, base: target, title, body }) {
    const { pathname, searchParams } = new URL(url, "http://forge");
    const side = (label, sha, source) => ({ label, ref: label, sha, repo: { id: source.length, full_name: source } });
    const nodeOf = (pull) => ({
      number: pull.number,
      html_url: `https://gitea.test/acme/app/pulls/${pull.number}`,
      state: pull.state === "open" ? "open" : "closed",
      merged: pull.state === "merged",
      draft: pull.draft,
      created_at: pull.createdAt,
      base: side(pull.target, "", "acme/app"),
      head: side(pull.branch, pull.head, pull.source),
    });
    const [, id, part] = /(\w+)\/(status|reviews|commits)$/.exec(pathname) ?? [];
    const fails = forge.pulls.find(({ head }) => head === id)?.fails;
    if (part === "status") return { state: fails ? "failure" : "", total_count: fails ? 1 : 0 };
    if (part) return part === "reviews" && forge.pulls[id - 1].approved ? [{ state: "APPROVED" }] : [];
    if (pathname.endsWith("/user")) return { login: "me" };
    if (title)
      return nodeOf(
        addPull(forge, { branch, target, body, title: title.replace("WIP: ", ""), draft: title.startsWith("WIP: ") }),
      );
    forge.listings++;
    const start = 50 * ((searchParams.get("page") ?? 1) - 1);
    return forge.pulls
      .toReversed()
      .slice(start, start + 50)
      .map(nodeOf);
  },

  glab(forge, url, { query, ...posted }) {
    const webUrl = ({ number }) => `https://gitlab.test/acme/app/-/merge_requests/${number}`;
    if (query) {
      forge.listings++;
      const names = JSON.parse(/sourceBranches: (\[.*?\])/.exec(query)[1]);
      const start = Number(JSON.parse(/after: (null|"\d+")/.exec(query)[1]));
      const all = forge.pulls.filter(({ branch }) => names.includes(branch));
      const nodes = all.slice(start, start + 100).map((pull) => ({
        iid: String(pull.number),
        webUrl: webUrl(pull),
        state: pull.state === "open" ? "opened" : pull.state,
        draft: pull.draft,
        createdAt: pull.createdAt,
        sourceBranch: pull.branch,
        targetBranch: pull.target,
        diffHeadSha: pull.head,
        sourceProject: { fullPath: pull.source },
        headPipeline: pull.fails ? { status: "FAILED" } : null,
        detailedMergeStatus: "MERGEABLE",
        approvedBy: { nodes: pull.approved ? [{ id: "1" }] : [] },
      }));
      const pageInfo = { hasNextPage: start + 100 < all.length, endCursor: String(start + 100) };
      return { data: { project: { mergeRequests: { pageInfo, nodes } } } };
    }
    if (posted.title) {
      const { source_branch: branch, target_branch: target, title, description: body } = posted;
      const pull = addPull(forge, {
        branch,
        target,
        body,
        title: title.replace("Draft: ", ""),
        draft: title.startsWith("Draft: "),
      });
      return { iid: pull.number, web_url: webUrl(pull) };
    }
    if (url.includes("/discussions")) {
      const { threads, base, head } = forge.pulls[/(\d+)\/discussions/.exec(url)[1] - 1];
      return threads.map(({ id, author, text: body, path, line, old, resolved }) => {
        const position = {
          base_sha: base,
          head_sha: head,
          old_path: path,
          new_path: path,
          [old ? "old_line" : "new_line"]: line,
        };
        return { notes: [{ id, body, author: { username: author }, resolvable: true, resolved, position }] };
      });
    }
    if (url.includes("/commits")) return [];
    if (!url.includes("merge_requests")) return { id: 1 };
    const merged = forge.pulls.findLast(({ branch, state }) => state === "merged" && url.endsWith(`=${branch}`));
    const ids = { source_project_id: 1, target_project_id: 1 };
    const { number: iid, head: sha, branch, target } = merged;
    return [{ iid, sha, state: "merged", source_branch: branch, target_branch: target, ...ids }];
  },
};
