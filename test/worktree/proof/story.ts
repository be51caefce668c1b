// Tells a history in shell, then asks the judge about the branch `t`, checked out at $T.
import { openRepository } from "../../../src/git/repository.ts";
import { openJudge } from "../../../src/worktree/proof/judge.ts";

const HELPERS = `
T="$TREES/t"
# cut [BASE]: starts the tree, and notes its base as the marker would.
cut() {
  git worktree add -q --no-track -b t "$T" "\${1:-HEAD}"
  git rev-parse --symbolic-full-name "\${1:-HEAD}" | grep -E '^refs/(heads|remotes)/' > "$ROOT/base" || true
  git -C "$T" rev-parse HEAD > "$ROOT/base-commit"
}
two() { cut; change "$T" a.txt 5 one; change "$T" a.txt 20 two; }
trunk() { change "$REPO" b.txt 1 "trunk $RANDOM$RANDOM"; }
pick() { git cherry-pick "$@" > /dev/null; }
save() { git -C "$1" add -A; git -C "$1" commit -qm save; }
# witness: notes that the proof should name the main checkout's HEAD.
witness() { git rev-parse HEAD > "$ROOT/witness"; }
`;

export const tell = (world, story) => world.sh(HELPERS + story);

export async function workOf(world) {
  const current = await tell(world, 'git -C "$T" symbolic-ref -q HEAD || true');
  return {
    head: await tell(world, 'git -C "$T" rev-parse HEAD'),
    baseRefName: world.read("base").trim() || null,
    baseCommit: world.read("base-commit").trim(),
    ownRefs: ["refs/heads/t", current],
  };
}

export async function ask(world, question) {
  using judge = await openJudge(await openRepository(world.repo));
  try {
    return await question(judge);
  } finally {
    judge[Symbol.dispose]();
  }
}

export async function landingAfter(world, story, more = {}) {
  await tell(world, story);
  const work = { ...(await workOf(world)), ...more };
  return ask(world, (judge) => judge.landing(work));
}
