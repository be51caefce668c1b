// Bare repositories behind a forge's URL, and stand-in CLIs that answer only the calls that the real ones take.

/** Each turns `{ branch, target, fork, state, commits }` into the arguments that it takes and its JSON for them. */
export const FORGES = {
  gh: {
    host: "github.com",
    ref: "refs/pull/42/head",
    loggedOut: "echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4",
    answers: ({ branch, target, fork, state, commits }) => ({
      "pr view 42 --repo github.com/acme/app --json *": {
        number: 42,
        state: state.toUpperCase(),
        baseRefName: target,
        headRefName: branch,
        headRefOid: commits.at(-1),
        isCrossRepository: fork,
        headRepository: { name: "app" },
        headRepositoryOwner: { login: fork ? "guest" : "acme" },
        maintainerCanModify: fork,
        commits: commits.map((oid) => ({ oid })),
        mergeCommit: null,
      },
    }),
  },
  tea: {
    host: "gitea.example",
    ref: "refs/pull/42/head",
    loggedOut: `echo 'HTTP/1.1 401 Unauthorized' >&2; echo '{"message":"user does not exist"}'`,
    answers: ({ branch, target, fork, state, commits }) => {
      const side = (ref, id, owner) => ({
        label: ref,
        ref,
        sha: commits.at(-1),
        repo: { id, full_name: `${owner}/app` },
      });
      const call = "api --include --remote origin /repos/acme/app/pulls/42";
      return {
        [call]: {
          number: 42,
          state: state === "open" ? "open" : "closed",
          merged: state === "merged",
          merge_commit_sha: null,
          allow_maintainer_edit: true,
          base: side(target, 1, "acme"),
          head: fork ? side(branch, 2, "guest") : side(branch, 1, "acme"),
        },
        [`${call}/commits?limit=50`]: commits.map((sha) => ({ sha })),
      };
    },
  },
  glab: {
    host: "gitlab.example",
    ref: "refs/merge-requests/42/head",
    loggedOut: `echo '{"message":"401 Unauthorized"}'; echo 'glab: 401 Unauthorized (HTTP 401)' >&2; exit 1`,
    answers: ({ branch, target, fork, state, commits }) => {
      const call = "api --hostname gitlab.example projects/acme%2Fapp/merge_requests/42";
      return {
        [call]: {
          iid: 42,
          state: state === "open" ? "opened" : state,
          source_branch: branch,
          target_branch: target,
          source_project_id: fork ? 2 : 1,
          target_project_id: 1,
          ...(fork && { allow_collaboration: true }),
          sha: commits.at(-1),
          merge_commit_sha: null,
          squash_commit_sha: null,
        },
        [`${call}/commits?per_page=100`]: commits.map((id) => ({ id })),
        "api --hostname gitlab.example projects/2": { path_with_namespace: "guest/app" },
      };
    },
  },
};

/** Opens pull request 42 from the clone $ROOT/author, with one commit to a.txt. */
export async function openPullRequest(world, { cli = "gh", branch = "topic", target = "main", fork = false } = {}) {
  const { host, ref, answers } = FORGES[cli];
  const source = `${world.root}/forge/${fork ? "guest" : "acme"}/app.git`;
  const env = { BRANCH: branch };
  await world.sh(`publish; mkdir -p "$ROOT/forge/acme"; mv "$ROOT/origin.git" "$ROOT/forge/acme/app.git"
    git clone -q --bare "$REPO" "$ROOT/forge/guest/app.git"
    git config --global "url.$ROOT/forge/.insteadOf" https://${host}/
    git remote set-url origin https://${host}/acme/app.git
    git clone -q -b ${target} https://${host}/acme/app.git "$ROOT/author"`);

  const pull = {
    /** Runs `script` in the author's clone, force-pushes the result, and returns the new head. */
    async update(script, state = "open") {
      const listing = await world.sh(
        `cd "$ROOT/author"; ${script}
        git push -qf ${source} "HEAD:refs/heads/$BRANCH"; git push -qf origin HEAD:${ref}
        git rev-list --reverse origin/${target}..HEAD`,
        { env },
      );
      const commits = listing.split("\n");
      const cases = Object.entries(answers({ branch, target, fork, state, commits })).map(([call, answer], index) => {
        world.write(`answer-${index}.json`, JSON.stringify(answer));
        return `'${call.replace("*", "'*'")}') cat "$ROOT/answer-${index}.json" ;;`;
      });
      world.script(cli, `case "$*" in ${cases.join("\n")} *) echo "unexpected: $*" >&2; exit 1 ;; esac`);
      return (pull.head = commits.at(-1));
    },
    sourceTip: () => world.sh(`git -C ${source} rev-parse "refs/heads/$BRANCH"`, { env }),
    head: "",
  };
  await pull.update("change . a.txt 5 proposed");
  return pull;
}

export const headOf = (world, name) => world.sh(`git -C "$TREES/${name}" rev-parse HEAD`);

export const branchesAndTrees = (world) => world.sh("git branch; git worktree list; git remote");
