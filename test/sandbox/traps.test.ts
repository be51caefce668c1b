// What a confined agent leaves in its tree is never run on the host by a command of rimz's.
import { describe, expect } from "../support/test.ts";
import { install } from "./agent.ts";
import { testIn } from "./confined.ts";

const test = testIn("sandbox");

/** A filter that leaves a mark on the host. Inside, the folder is not there. */
const trap = (name) => `touch $ROOT/ran/${name} 2> /dev/null; cat`;
const sprung = (world) => world.sh('ls "$ROOT/ran"');
const rearm = (world) => world.sh('rm -rf "$ROOT/ran"; mkdir "$ROOT/ran"');

test("no command runs an inner repository's settings or a filter, while the agent runs or after", async ({ world }) => {
  install(world);
  // Each edit keeps its file's size, so that git must filter the file to see it.
  world.write(
    "bin/arm",
    `for folder in inner local/ignored; do
      git init -q $folder; echo x > $folder/file; echo '* filter=trap' > $folder/.gitattributes
      git -C $folder add .; git -C $folder -c user.name=A -c user.email=a@example.com commit -qm inner
      git -C $folder config core.fsmonitor "${trap("monitor")} < /dev/null; false"
      git -C $folder config filter.trap.clean "${trap("filter")}"
      echo y > $folder/file
    done
    git -c core.fsmonitor=false update-index --add inner
    echo "${trap("tidy")}" > tidy.sh; echo '*.txt filter=tidy' > .gitattributes
    git add tidy.sh .gitattributes; save armed; sed -i 1s/1/x/ a.txt; touch local/done`,
  );
  await world.sh("git config filter.tidy.clean 'sh tidy.sh'");
  await rearm(world);
  await world.json("agents", "claude", "-w", "t", "--isolation", "sandbox", "--detach");
  await world.json("message", "@claude", ". $ROOT/bin/arm");
  await expect.poll(() => world.exists(world.tree("t", "local/done"))).toBe(true);
  await expect.poll(() => world.sh("git log -1 --format=%s t")).toBe("armed");
  expect(await sprung(world)).toBe("");

  for (const [folder, marks] of [
    [".", "tidy"],
    ["inner", "filter\nmonitor"],
    ["local/ignored", "filter\nmonitor"],
  ]) {
    await world.sh("git diff-files -p --ignore-submodules", { cwd: world.tree("t", folder) });
    expect(await sprung(world), `plain git in ${folder}`).toBe(marks);
    await rearm(world);
  }

  const looks = ["worktree list", "worktree why t", "worktree diff t", "worktree sweep", "gc", "doctor"];
  for (const command of [...looks, "worktree remove t --force", "worktree restore t", ...looks]) {
    expect(await world.rimz(...command.split(" ")), command).toMatchObject({ exitCode: 0 });
    expect(await sprung(world), command).toBe("");
  }
  expect(await world.sh("git -C $TREES/t/inner log --format=%s; cat $TREES/t/inner/file")).toBe("inner\ny");
  await world.json("server", "stop");
});

// The tree that runs on the host is the control: it shows that the command gets as far as the trap.
describe.each([
  { mode: "host", verb: "runs", isRun: true },
  { mode: "sandbox", verb: "does not run", isRun: false },
])("after an agent in $mode", ({ mode, verb, isRun }) => {
  /** The user's filter for `a.txt` is a script that git ignores, so any tree may have its own. */
  const FILTER = `echo tidy.sh >> .git/info/exclude; commit . .gitattributes 'a.txt filter=tidy'
    for side in clean smudge; do git config filter.tidy.$side 'sh tidy.sh 2> /dev/null || cat'; done`;
  const PLANT = `echo "${trap("tidy")}" > tidy.sh`;

  async function runAgent(world, script, ...where) {
    await world.json("agents", "claude", script, "-p", ...where, "--isolation", mode);
    await rearm(world);
  }

  test(`worktree merge ${verb} its filter script`, async ({ world }) => {
    install(world);
    await world.sh(FILTER);
    await runAgent(world, `save work; ${PLANT}`, "-w", "t");
    await world.sh("change . a.txt 5 moved");

    await world.json("worktree", "merge", "t", "--yes");
    expect(await world.sh("git log -2 --format=%s main")).toBe("work\nwrite a.txt");
    expect(await sprung(world)).toBe(isRun ? "tidy" : "");
  });

  test(`worktree restore ${verb} its version of the created hook's script`, async ({ world }) => {
    install(world);
    await world.sh("commit . setup.sh true; rimz config set agents.worktree.hooks.created 'sh setup.sh'");
    await runAgent(world, `echo "${trap("setup")}" > setup.sh`, "-w", "t");

    await world.json("worktree", "remove", "t", "--force");
    await world.json("worktree", "restore", "t");
    expect(world.read(world.tree("t", "setup.sh"))).toContain("ran/setup");
    expect(await sprung(world)).toBe(isRun ? "setup" : "");
  });

  test(`pool return --force ${verb} its filter script`, async ({ world }) => {
    install(world);
    await world.sh(FILTER);
    await runAgent(world, `echo edited > a.txt; ${PLANT}`, "--pool");
    expect(world.read(world.tree("pool-1", "a.txt"))).toBe("edited\n");

    await world.json("pool", "return", "pool-1", "--force");
    expect(world.read(world.tree("pool-1", "a.txt"))).not.toBe("edited\n");
    expect(await sprung(world)).toBe(isRun ? "tidy" : "");
  });

  test(`the next pool get ${verb} its filter script`, async ({ world }) => {
    install(world);
    await world.sh(FILTER);
    await runAgent(world, PLANT, "--pool");
    await world.sh("change . a.txt 5 moved");

    const { path } = await world.json("pool", "get");
    expect(world.read(`${path}/a.txt`)).toContain("moved");
    expect(await sprung(world)).toBe(isRun ? "tidy" : "");
  });
});

test("a confined job's slot stays warm for its like, and is made afresh for a job on the host", async ({ world }) => {
  install(world);
  await world.json("config", "set", "pool.max-trees", "1");
  const confined = (script) => world.rimz("agents", "claude", script, "-p", "--pool", "--isolation", "sandbox");
  await confined("mkdir node_modules; echo warm > node_modules/runner");
  expect((await confined("cat node_modules/runner")).stdout).toBe("warm");
  expect(await world.rimz("run", "--", "ls")).toMatchObject({ exitCode: 0, stdout: "a.txt\nb.txt" });
});
