// What rimz meets while another git is half-way through adding a worktree.
import { findProgram } from "../../src/base/files.ts";
import { expect, test } from "../support/test.ts";

const HALF_REGISTER = `half=$REPO/.git/worktrees/other$$; mkdir -p $half; echo $ROOT/other/.git > $half/gitdir
printf '%040d\\n' 0 > $half/HEAD; : > $half/commondir`;

test("commands outlast a registration that another git is still writing", async ({ world }) => {
  await world.sh("publish");
  // Each command line meets one the first time that it is run.
  world.program(
    "git",
    `#!/bin/bash
if mkdir "$ROOT/seen-$(echo "$*" | cksum)" 2> /dev/null; then ${HALF_REGISTER}; fi
${findProgram("git")} "$@" 2> >(tee -a $ROOT/complaints >&2); status=$?
[ -z "$half" ] || rm -r $half
exit $status`,
  );

  await world.json("worktree", "new", "feat", "--base", "fresh");
  expect(await world.row("feat")).toMatchObject({ branch: "feat" });
  await world.json("pool", "get");
  await world.json("worktree", "remove", "feat");

  expect(world.read("complaints")).toMatch(/failed to read .*commondir/);
  expect(world.exists(world.tree("feat"))).toBe(false);
  expect(world.exists("app/.git/refs/heads/feat")).toBe(false);
});

test.for(["list", "add"])(
  "one that stays half written from `worktree %s` on gets an error whose fix works",
  async (step, { world }) => {
    const once = `if [[ "$*" = *"worktree ${step}"* ]] && mkdir $ROOT/seen 2> /dev/null; then ${HALF_REGISTER}; fi`;
    world.program("git", `#!/bin/bash\n${once}\nexec ${findProgram("git")} "$@"`);
    const { code, hint } = await world.failure("worktree", "new", "feat");
    expect(code).toBe("GIT_FAILED");

    await world.sh(/run `(.*)`/.exec(hint)[1]);
    await world.json("worktree", "new", "feat");
  },
);
