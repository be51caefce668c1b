import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pickWinner, scoreOf } from "../../../src/swarm/grading/score.ts";
import { candidateFormat, raceFormat } from "../../../src/swarm/records.ts";
import { seeded } from "../../support/seeded.ts";

const fixture = (name) => fileURLToPath(new URL(`../../fixtures/records/${name}.json`, import.meta.url));
const race = raceFormat.read(fixture("swarm-task"));
const stored = candidateFormat.read(fixture("swarm-candidate"));

function candidate({ passed = 8, failed = 0, lines = 0, seconds = 0, ...rest } = {}) {
  return {
    ...stored,
    state: failed > 0 ? "failed" : "ready",
    tests: { passed, failed, skipped: 0, source: "tap" },
    changes: { files: 2, insertions: lines, deletions: 0 },
    started_at: new Date(0).toISOString(),
    ended_at: new Date(seconds * 1000).toISOString(),
    flags: [],
    ...rest,
  };
}

test("stored records open", () => {
  expect(race).toMatchObject({ state: "completed", winner: stored.name, coverage_command: null });
  expect(pickWinner({ race, candidates: [stored] })).toBe(stored.name);
});

test("the weighted sum is scaled over the terms in use", () => {
  const halfway = candidate({ lines: 200, seconds: 300, coverage: 50 });
  expect(scoreOf(race, candidate()).score).toBeCloseTo(100);
  expect(scoreOf(race, halfway).score).toBeCloseTo(81.25);
  expect(scoreOf({ ...race, coverage_command: "cover" }, halfway)).toEqual({
    score: expect.closeTo(75),
    terms: { tests: 1, coverage: 0.5, churn: 0.5, time: 0.5 },
  });
  expect(scoreOf(race, candidate({ tests: null }))).toBeNull();
});

test("every green run scores above every failing one", () => {
  const run = fc.record({
    passed: fc.integer({ min: 1, max: 5000 }),
    failed: fc.nat(3),
    lines: fc.nat(100_000),
    seconds: fc.nat(10_000),
    coverage: fc.nat(100),
  });
  fc.assert(
    fc.property(run, fc.constantFrom(null, "cover"), (results, command) => {
      const { score } = scoreOf({ ...race, coverage_command: command }, candidate(results));
      return results.failed > 0 ? score >= 0 && score <= 40 : score > 40 && score <= 100;
    }),
    seeded(7),
  );
});

test("the winner is the best green one that is not flagged, and a tie keeps it", () => {
  const winner = (previous, ...all) =>
    pickWinner({
      race: { ...race, winner: previous },
      candidates: all.map((one, index) => candidate({ ...one, name: `c${index + 1}` })),
    });
  const flagged = { flags: [{ flag: "deleted-tests", paths: ["test.sh"] }] };
  expect(winner("c1", { lines: 90 }, { lines: 4 })).toBe("c2");
  expect(winner("c2", {}, {})).toBe("c2");
  expect(winner(null, flagged, { lines: 900 })).toBe("c2");
  expect(winner(null, flagged, { failed: 1 })).toBeNull();
  expect(winner("c1", { failed: 1 })).toBeNull();
});
