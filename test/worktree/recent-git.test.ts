// A run that asks for a recent git or a ref format proves nothing unless it gets them.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "../support/test.ts";

const { TEST_GIT_FOLDER, GIT_DEFAULT_REF_FORMAT } = process.env;
const versionOf = (git) => execFileSync(git, ["--version"], { encoding: "utf8" }).trim();

describe.skipIf(!TEST_GIT_FOLDER && !GIT_DEFAULT_REF_FORMAT)("a run with a recent git", () => {
  test("has it in the tests, in their worlds and in rimz", async ({ world }) => {
    const wanted = versionOf(join(TEST_GIT_FOLDER, "git"));
    const [major, minor] = wanted.match(/\d+/g).map(Number);
    expect(major * 1000 + minor, wanted).toBeGreaterThanOrEqual(2054);

    expect(versionOf("git")).toBe(wanted);
    expect(await world.sh("git --version")).toBe(wanted);
    await world.sh('GIT_TRACE2_EVENT="$ROOT/trace" rimz worktree new t');
    const started = world.read("trace").match(/(?<="exe":")[^"]+/g);
    expect([...new Set(started)].map((version) => `git version ${version}`)).toEqual([wanted]);
  });

  test("makes repositories in the format that was asked for", async ({ world }) => {
    expect(await world.sh("git rev-parse --show-ref-format")).toBe(GIT_DEFAULT_REF_FORMAT);
  });
});
