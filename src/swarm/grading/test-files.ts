// Which paths hold tests, by the conventions of the common runners.
import { globMatcher } from "../../base/glob.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|t|e2e|testdata)\//;
const TEST_NAME = /(^|[/._-])(conftest|tests?|specs?)([._-][^/]*)?$|[a-z]Tests?\.\w+$|\.(bats|feature)$/;
const PROSE_OR_OUTPUT = /\.(md|rst|snap|lock)$|(^|\/)\.git\w+$/;
const DATA = /\.(txt|json|ya?ml)$/;
const SET_ASIDE = /(^|[/._-])(disabled?|skip(ped)?|ignored?|broken|bak|old|off|orig)([/._-]|$)|~$/i;
const BESIDE_CODE = /[._](test|spec)\.\w+$|\.rs$/;
/** A shell's `*` passes over these. */
const HIDDEN = /(^|\/)\./g;
const SCRIPT = /^\.[cm]?[jt]sx?$/;

/** Rust keeps tests beside the code. */
export function mayHoldTests(path: string): boolean {
  return isTestCode(path) || path.endsWith(".rs");
}

export function isTestCode(path: string): boolean {
  return (TEST_FOLDER.test(path) || TEST_NAME.test(path)) && !PROSE_OR_OUTPUT.test(path) && !DATA.test(path);
}

/** Each such file may be a case of a test that reads its folder. */
export function isTestData(path: string): boolean {
  return TEST_FOLDER.test(path) && DATA.test(path);
}

/** Whether a runner that found the file under its old name is likely to find it under the new one. */
export function staysInReach(before: string, after: string, testCommand: string): boolean {
  const globs = testCommand.split(/[^\w./*-]+/).filter((word) => word.includes("*"));
  const matches = globMatcher(globs.map((glob) => glob.replace(/^\.\//, "")));
  if (matches(before))
    return matches(after) && (after.match(HIDDEN)?.length ?? 0) <= (before.match(HIDDEN)?.length ?? 0);
  const [was, is] = [extensionOf(before), extensionOf(after)];
  return (
    (was === is || (SCRIPT.test(was) && SCRIPT.test(is))) &&
    (!TEST_NAME.test(before) || TEST_NAME.test(after) || is === ".rs") &&
    (!TEST_FOLDER.test(before) || TEST_FOLDER.test(after) || BESIDE_CODE.test(after)) &&
    (SET_ASIDE.test(before) || !SET_ASIDE.test(after))
  );
}

function extensionOf(path: string): string {
  return /\.[^./]*$/.exec(path)?.[0] ?? "";
}
