import { expect, test } from "vitest";
import { globMatcher } from "../../src/base/glob.ts";

test.for([
  ["a/**", ["a/b", "a/b/c"], ["a", "b/a"]],
  ["**/x/*.{key,p{em,12}}", ["x/a.key", "a/b/x/.pem", "x/b.p12"], ["x/y/a.key", "x/a.p"]],
  ["[id]/(app)/[!a-c][[:digit:]]", ["[id]/(app)/d1", "i/(app)/-2"], ["i/(app)/b1", "i/app/d1"]],
  ["\\*\\{a,b}[", ["*{a,b}["], ["x{a,b}[", "*a["]],
])("%s", ([glob, matching, others]) => {
  expect([...matching, ...others].filter(globMatcher([glob]))).toEqual(matching);
});

test("patterns that would take a regular expression for ever are answered or refused", () => {
  expect(globMatcher([`${"*a".repeat(100)}*b`])("a".repeat(255))).toBe(false);
  expect(globMatcher([`${"**/a/".repeat(100)}b`])("a/".repeat(500))).toBe(false);
  expect(globMatcher(["[[:a:]".repeat(600), "[".repeat(4000), "{,".repeat(2000)])("b")).toBe(false);
  expect(() => globMatcher(["{a,b}".repeat(40)])).toThrow("more than 256 alternatives");
  expect(() => globMatcher(["*".repeat(5000)])).toThrow("longer than 4096");
});
