// What a candidate's commits change: how much, and whether they weaken the tests.
import type { Repository } from "../../git/repository.ts";
import type { Candidate } from "../records.ts";

interface Change {
  before: string;
  after: string;
  insertions: number;
  deletions: number;
}

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|t)\/|(^|[/._-])(conftest|tests?|specs?)([._-][^/]*)?$|[a-z]Tests?\.\w+$/;
const PROSE_OR_DATA = /\.(md|rst|txt|json|ya?ml|snap|lock)$/;

// These two are POSIX expressions, for `git grep`. They match one line for each test that is declared, or switched off.
const DECLARED = [
  "^[[:space:]]*(async )?def test",
  "^[[:space:]]*(await )?[xf]?(it|test)(\\.[a-zA-Z]+)*[( ]",
  "^[[:space:]]*#\\[([a-z_]+::)?test",
  "^func Test",
  "^[[:space:]]*@Test",
  "^[[:space:]]*(ok|is|isnt|like|is_deeply|subtest)[( ]",
];
const SWITCHED_OFF = [
  "(it|test|describe|suite)\\.(skip|todo|only|fails|failing)",
  "^[[:space:]]*(x(it|test|describe)|f(it|describe))[( ]",
  "[{,] *(skip|todo): *(true|['\"])",
  "pytest\\.(mark\\.)?(skip|xfail)|unittest\\.(skip|expectedFailure)|@skip|skipTest\\(|collect_ignore",
  "#\\[ignore|t\\.[Ss]kip(f|Now)?\\(|@(Disabled|Ignore)|skip_all|# SKIP",
];

/** With more changed files than this, searching the whole commit beats naming them. */
const MOST_PATHSPECS = 500;
const PATHS_SHOWN = 20;

export async function measureChanges(
  repo: Repository,
  base: string,
  head: string,
): Promise<Pick<Candidate, "changes" | "flags">> {
  const changes = await listChanges(repo, base, head);
  const sum = (key: "insertions" | "deletions") => changes.reduce((total, change) => total + change[key], 0);
  return {
    changes: { files: changes.length, insertions: sum("insertions"), deletions: sum("deletions") },
    flags: await findFlags(repo, base, head, changes),
  };
}

async function findFlags(repo: Repository, base: string, head: string, all: Change[]): Promise<Candidate["flags"]> {
  const changes = all.filter(({ before, after }) => mayHoldTests(before) || mayHoldTests(after));
  if (changes.length === 0) return [];
  const paths = changes.flatMap(({ before, after }) => [before, after]);
  const gainsOf = async (patterns: string[]) => {
    const [was, is] = await Promise.all([base, head].map((commit) => countLines(repo, commit, patterns, paths)));
    const count = (counts: Map<string, number> | undefined, path: string) =>
      (mayHoldTests(path) && counts?.get(path)) || 0;
    return changes.map((change) => ({ ...change, gain: count(is, change.after) - count(was, change.before) }));
  };
  const [declared, switchedOff] = await Promise.all([gainsOf(DECLARED), gainsOf(SWITCHED_OFF)]);

  // Tests may move between files, so it is the balance that counts. In a file with no declarations that rimz knows,
  // only losing lines and gaining none can tell.
  const balance = declared.reduce((total, { gain }) => total + gain, 0);
  const deleted = declared.filter(({ before, gain, insertions, deletions }) =>
    gain === 0 ? TEST_PATH.test(before) && insertions === 0 && deletions > 0 : gain < 0 && balance < 0,
  );
  const skipped = switchedOff.filter(({ gain }) => gain > 0);
  return [
    { flag: "deleted-tests" as const, paths: deleted.map(({ before }) => before).slice(0, PATHS_SHOWN) },
    { flag: "skipped-tests" as const, paths: skipped.map(({ after }) => after).slice(0, PATHS_SHOWN) },
  ].filter(({ paths }) => paths.length > 0);
}

/** Rust keeps tests beside the code. */
function mayHoldTests(path: string): boolean {
  return (TEST_PATH.test(path) && !PROSE_OR_DATA.test(path)) || path.endsWith(".rs");
}

async function listChanges({ git }: Repository, base: string, head: string): Promise<Change[]> {
  const fields = (await git.fields(["diff-tree", "-r", "-z", "-M", "--numstat", base, head])).values();
  const changes: Change[] = [];
  for (const field of fields) {
    // A binary file has dashes for counts. A rename has no path here, and both in the next two fields.
    const [, insertions, deletions, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const [before = "", after = ""] = path ? [path, path] : [fields.next().value, fields.next().value];
    changes.push({ before, after, insertions: Number(insertions) || 0, deletions: Number(deletions) || 0 });
  }
  return changes;
}

async function countLines({ git }: Repository, commit: string, patterns: string[], paths: string[]) {
  const grep = ["grep", "--count", "-z", "-I", "-E", "--no-color", "--no-recurse-submodules", "-e", patterns.join("|")];
  const pathspecs = paths.length > MOST_PATHSPECS ? [] : paths.map((path) => `:(literal)${path}`);
  const output = await git.ask([...grep, commit, "--", ...pathspecs]);
  const counts = [...(output ?? "").matchAll(/[^:]+:([^\0]+)\0(\d+)\n?/gy)];
  return new Map(counts.map(([, path = "", count]) => [path, Number(count)]));
}
