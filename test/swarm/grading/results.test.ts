// test/fixtures/runners holds what the real runners printed for a few small tests, with the project's path replaced.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CoverageReader } from "../../../src/swarm/grading/coverage.ts";
import { TestReader } from "../../../src/swarm/grading/results.ts";

const output = (name) => readFileSync(new URL(`../../fixtures/runners/${name}.txt`, import.meta.url));

function read(bytes, { succeeded = true, chunk = Infinity } = {}) {
  const reader = new TestReader();
  for (let at = 0; at < bytes.length; at += chunk) reader.write(Buffer.from(bytes).subarray(at, at + chunk));
  return reader.results({ succeeded });
}

test.for([
  ["cargo-green", "cargo", 4, 0, 1],
  ["cargo-red", "cargo", 3, 1, 1],
  ["pytest-green", "pytest", 4, 0, 1],
  ["pytest-red", "pytest", 2, 2, 1],
  ["jest-green", "jest", 3, 0, 1],
  ["jest-red", "jest", 2, 1, 1],
  ["vitest-green", "vitest", 3, 0, 1],
  ["vitest-red", "vitest", 2, 1, 1],
  ["go-green", "go", 2, 0, 0],
  ["go-red", "go", 1, 1, 0],
  ["go-verbose-red", "go", 2, 1, 1],
  ["tap-green", "tap", 3, 0, 2],
  ["tap-red", "tap", 2, 1, 2],
  ["node-spec-green", "tap", 3, 0, 1],
  ["node-tap-red", "tap", 2, 1, 1],
  ["prove-green", "tap", 5, 0, 0],
  ["prove-verbose-red", "tap", 4, 1, 0],
])("%s is counted from its output alone, however that arrives", ([name, source, passed, failed, skipped]) => {
  const counts = { source, passed, failed, skipped };
  expect(read(output(name))).toEqual(counts);
  expect(read(output(name), { chunk: 1 })).toEqual(counts);
  expect(read(Buffer.from(output(name).toString().replaceAll("\n", "\r\n")), { chunk: 7 })).toEqual(counts);
});

test("a non-zero exit is never green", () => {
  expect(read(output("jest-green"), { succeeded: false })).toMatchObject({ passed: 3, failed: 1 });
});

test("output with no results falls back on the exit code", () => {
  const broken = read(output("cargo-broken"), { succeeded: false });
  expect(broken).toEqual({ passed: 0, failed: 1, skipped: 0, source: "exit code" });
  expect(read(Buffer.from("ok then, 3 failed attempts\n"))).toMatchObject({ passed: 1, failed: 0 });
});

test("several runners in one command add up", () => {
  const both = Buffer.concat([output("cargo-green"), output("pytest-red")]);
  expect(read(both)).toEqual({ passed: 6, failed: 2, skipped: 2, source: "cargo,pytest" });
});

test.for([
  ["pytest-cov", output("pytest-coverage"), 100],
  ["jest", output("jest-coverage"), 75],
  ["go", output("go-coverage"), 50],
  ["a bare number", "measuring\n81.5\n", 81.5],
  ["a sentence", "line coverage is 62%\n", 62],
  ["progress alone", output("pytest-green"), undefined],
  ["an impossible figure", "250\n", undefined],
])("coverage from %s", ([, text, percent]) => {
  const reader = new CoverageReader();
  reader.write(Buffer.from(text));
  expect(reader.percent()).toBe(percent);
});
