// The lines in which each test runner reports its results.

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface Rule {
  runner: string;
  /** Matches from the start of a line. */
  line: RegExp;
  /** `soFar` is what the runner's earlier lines came to. */
  count: (groups: string[], soFar: Counts) => Partial<Counts>;
  /** Rules with a lower rank tell of the same tests in less detail, and count only without a higher one. */
  rank?: number;
}

const OUTCOMES: Record<string, keyof Counts> = {
  passed: "passed",
  pass: "passed",
  ok: "passed",
  xpassed: "passed",
  failed: "failed",
  fail: "failed",
  error: "failed",
  errors: "failed",
  cancelled: "failed",
  skipped: "skipped",
  skip: "skipped",
  ignored: "skipped",
  xfailed: "skipped",
  todo: "skipped",
};

/** Reads a summary such as `1 failed, 2 passed`. */
function summary([text = ""]: string[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const [, count, word = ""] of text.matchAll(/(\d+) (\w+)/g)) {
    const outcome = Object.hasOwn(OUTCOMES, word) ? OUTCOMES[word] : undefined;
    if (outcome) counts[outcome] += Number(count);
  }
  return counts;
}

const one = ([word = ""]: string[]) => summary([`1 ${word.toLowerCase()}`]);

export const RULES: Rule[] = [
  { runner: "cargo", line: /test result: (?:ok|FAILED)\. (.*)/, count: summary },
  {
    runner: "pytest",
    line: /(?:=+ )?(\d+ (?:passed|failed|skipped|errors?|xfailed|xpassed)(?:, \d+ [a-z ]+)*) in [\d.]+s/,
    count: summary,
  },
  { runner: "jest", line: /Tests: +(\d+ .* total)/, count: summary },
  { runner: "vitest", line: / {1,9}Tests {2}(\d+ .*) \(\d+\)/, count: summary },

  // Without -v, go names only the tests that fail, so packages are counted instead.
  { runner: "go", line: /(ok|FAIL) *\t\S+(?:\t| \[)(?!.*no tests to run)/, count: one },
  { runner: "go", line: /--- (PASS|FAIL|SKIP): \S/, count: one, rank: 1 },

  {
    runner: "tap",
    line: /(not )?ok (?:\d+|-)(?:.*?(?<!\\)# *(SKIP|[Ss]kip|TODO|[Tt]odo))?/,
    count: ([not, directive]) => (directive ? { skipped: 1 } : not ? { failed: 1 } : { passed: 1 }),
  },
  { runner: "tap", line: /Bail out!/, count: () => ({ failed: 1 }) },
  // node:test's totals, which count nested tests too.
  {
    runner: "tap",
    line: /[#ℹ] (pass|fail|cancelled|skipped|todo) +(\d+)$/,
    count: ([word, count]) => summary([`${count} ${word}`]),
    rank: 1,
  },
  // prove lists its failures by file, and then the total.
  {
    runner: "tap",
    line: /\S.{0,200} \(Wstat: .* Failed: (\d+)\)$/,
    count: ([count]) => ({ failed: Number(count) }),
    rank: 2,
  },
  {
    runner: "tap",
    line: /Files=\d+, Tests=(\d+),/,
    count: ([total], { failed }) => ({ passed: Math.max(0, Number(total) - failed) }),
    rank: 2,
  },
];
