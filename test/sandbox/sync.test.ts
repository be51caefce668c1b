import { createHash } from "node:crypto";
import { collectWork } from "../../src/sandbox/collect.ts";
import { withIsolationLock } from "../../src/sandbox/paths.ts";
import { tearDownIsolation } from "../../src/sandbox/teardown.ts";
import { inspectIsolation } from "../../src/worktree/gate/isolation.ts";
import { describe, expect } from "../support/test.ts";
import { killWatchdog, MODES, testIn } from "./confined.ts";

const SUBJECTS = "git log --format=%s";
const KEPT = "git for-each-ref --format='%(refname:lstrip=4) %(subject)' refs/rimz/confined";

describe.each(MODES)("commits made in %s", (mode) => {
  const test = testIn(mode);

  test("cross in both directions while the agent runs", async ({ world, tree }) => {
    const { ended } = await tree.start(`save agent-1
      await 'git log --format=%s | grep "write host"'; await 'git ls-files --error-unmatch host'; save agent-2
      await 'git log --format=%s main | grep "write trunk"'; git rebase -q main`);
    await expect.poll(() => tree.outside("git ls-files agent-1; git status --short")).toBe("agent-1");
    await expect.poll(() => tree.outside(SUBJECTS)).toBe("agent-1\nstart");
    await expect.poll(() => tree.outside("commit . host text").then(() => true)).toBe(true);
    await expect.poll(() => tree.outside(SUBJECTS)).toContain("agent-2");
    await world.sh("commit . trunk text");

    expect(await ended).toMatchObject({ exitCode: 0, stderr: "" });
    expect(await tree.outside(`${SUBJECTS}; git status --short`)).toBe(
      "agent-2\nwrite host\nagent-1\nwrite trunk\nstart",
    );
  });

  test.for(["runs on", "has ended"])(
    "follow a rename that was not seen before them, when the agent %s",
    async (how, { world, tree }) => {
      const after = how === "runs on" ? "await 'git branch --show-current | grep t/new'; save next" : "";
      const { ended } = await tree.start(
        `touch started; await 'test -e go'; rm started go; save early; touch .env; ${after}`,
      );
      await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
      await withIsolationLock(tree.paths.adminDir, async () => {
        await tree.outside("git branch -m t/new; touch go");
        await expect.poll(() => world.exists(world.tree("t", ".env"))).toBe(true);
      });
      expect(await ended).toMatchObject({ exitCode: 0, stderr: "" });
      await tree.sh("save last");
      expect(await tree.outside(`${SUBJECTS} t/new; git status --short --branch; ${KEPT}`)).toBe(
        `last\n${after && "next\n"}early\nstart\n## t/new`,
      );
    },
  );

  test.for(["alone", "with its watchdog"])("survive a supervisor that is killed %s", async (how, { world, tree }) => {
    const { ended } = await tree.start(`touch started; await 'test -e go'; rm started go; save late
      echo staged > staged; git add staged; touch done; sleep 600`);
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    ended.kill("SIGSTOP");
    await tree.outside("touch go");
    await expect.poll(() => world.exists(world.tree("t", "done"))).toBe(true);
    expect(await tree.outside(SUBJECTS)).toBe("start");
    if (how !== "alone") killWatchdog(world);
    ended.kill("SIGKILL");
    await expect.poll(() => ended.signalCode).toBe("SIGKILL");

    if (how !== "alone") expect(await collectWork(tree.paths)).toEqual({});
    await expect.poll(() => tree.outside(`${SUBJECTS}; git status --short`)).toBe("late\nstart\nA  staged\n?? done");
    await ended;
  });
});

describe("the private repository", () => {
  const test = testIn("sandbox");

  test("follows what the host did between two entries", async ({ tree }) => {
    await tree.sh("save one");
    await tree.outside("commit . two text; git branch -m t/renamed; git tag v1; put three text; git add three");

    expect(await tree.sh("git status --short --branch; git tag; save four")).toBe("## t/renamed\nA  three\nv1");
    expect(await tree.outside(`git status --short --branch; ${SUBJECTS} -2; ${KEPT}`)).toBe(
      "## t/renamed\nfour\nwrite two",
    );
  });

  test("keeps both commits when the host and the agent commit at once", async ({ world, tree }) => {
    const { ended } = await tree.start(
      `touch started; await 'test -e go'; save agent; touch done; await 'test -e leave'`,
    );
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    ended.kill("SIGSTOP");
    await tree.outside("commit . host text; touch go; until test -e done; do sleep 0.05; done; touch leave");
    ended.kill("SIGCONT");

    expect((await ended).stderr).toContain("refs/rimz/confined/t-");
    expect(await tree.outside(`${SUBJECTS}; cat agent`)).toBe("write host\nstart\nagent");
    expect(await world.sh(KEPT)).toMatch(/^rescued\/\w+ agent$/);
  });

  test("gives up other branches, tags and stashes only under rimz's name, and they outlive the tree", async ({
    world,
    tree,
  }) => {
    await tree.sh(`git switch -qc side; save aside; git tag v1; git switch -q main; save on-main; git switch -q t
      for n in 1 2; do echo $n > a.txt; git stash push -qm "edit $n"; done`);
    const { notes } = await tearDownIsolation(tree.paths);
    await world.sh(`git worktree remove "$TREES/t"; git gc -q --prune=now`);

    expect(notes).toEqual([expect.stringContaining("refs/rimz/confined/t-")]);
    expect(await world.sh(`${SUBJECTS} main t; git tag; git stash list`)).toBe("start");
    expect((await world.sh(KEPT)).split("\n")).toEqual([
      "heads/main on-main",
      "heads/side aside",
      "stash/0 On t: edit 2",
      "stash/1 On t: edit 1",
      "tags/v1 aside",
    ]);
  });

  test("shows another branch as a detached HEAD, and a conflict as an operation", async ({ tree }) => {
    await tree.sh(
      "echo t > a.txt; git commit -qam t; git switch -qc side main; echo side > a.txt; git commit -qam side",
    );
    expect(await tree.outside(`git status --short --branch; ${SUBJECTS} -1`)).toBe("## HEAD (no branch)\nside");

    await tree.sh("git switch -q t; git merge side > /dev/null || true");
    expect(await tree.outside("git status --short --branch")).toBe("## t\nUU a.txt");
    expect(inspectIsolation(tree.paths)).toMatchObject({ running: false, keeps: [{ reason: "operation" }] });

    await tree.sh("git commit -qam merged; git branch -qd side; git gc -q");
    expect(await tree.outside(`git status --short --branch; ${SUBJECTS} -1; ${KEPT}`)).toBe("## t\nmerged");
  });

  test("carries odd names, deletions, modes, large commits and LFS content", async ({ world, tree }) => {
    const id = createHash("sha256").update("large\n").digest("hex");
    await tree.sh(`mkdir many; for n in $(seq 150); do echo $n > many/$n; done
      mkdir $'caf\\xe9'; echo x > $'caf\\xe9/new\\nline'; chmod +x a.txt; rm b.txt; mkdir b.txt; echo x > b.txt/now-a-folder
      store=$(git rev-parse --git-dir)/lfs/objects/x; mkdir -p $store; echo large > $store/${id}; echo forged > $store/${"0".repeat(64)}
      git add -A; git commit -qm everything`);

    expect(await tree.outside("git status --short; git diff-files; git fsck --strict; git ls-files | wc -l")).toMatch(
      /^ *154$/,
    );
    expect(await world.sh("find .git/lfs -type f | xargs cat")).toBe("large");
  });

  test("refuses a forged object, and sets the work aside instead of losing it", async ({ world, tree }) => {
    const { stderr } = await tree.run(`echo real > file; git add file; objects=$(git rev-parse --git-dir)/objects
      id=$(git rev-parse :file | sed 's,..,&/,'); other=$(echo forged | git hash-object -w --stdin | sed 's,..,&/,')
      cp -f $objects/$other $objects/$id; git commit -qm forged`);

    expect(stderr).toContain("may not be published yet");
    expect(await world.sh(`git fsck --strict --no-dangling; ${SUBJECTS} t`)).toBe("start");
    expect((await collectWork(tree.paths)).problem).toContain("could not be collected");
    const { notes } = await tearDownIsolation(tree.paths);
    expect(await world.sh(`git --git-dir '${notes[0].split("kept at ")[1]}' log -1 --format=%s`)).toBe("forged");
  });

  test("is never read or written through a link", async ({ world, tree }) => {
    world.write("home/.profile", "untouched");
    const arm = `logs=$(git rev-parse --git-dir)/logs; mkdir -p $logs; ln -sf "$ROOT/home/.profile" $logs/HEAD`;
    await tree.run(arm);
    await tree.outside("commit . host text");
    await tree.run("true");

    expect(world.read("home/.profile")).toBe("untouched");
    expect((await collectWork(tree.paths)).problem).toContain("logs/HEAD is neither a file nor a folder");

    await tree.unconfined(`${arm}; save control`);
    expect(world.read("home/.profile")).toContain("commit: control");
  });

  test("loses nothing when several programs commit side by side", async ({ world, tree }) => {
    const script = (name) => `for n in 1 2 3 4 5; do
      await 'mkdir /rimz/cache/turn'; await "save ${name}$n"; rmdir /rimz/cache/turn; done`;
    await Promise.all(["a", "b", "c"].map((name) => tree.sh(script(name))));

    expect(await world.sh("git rev-list --count main..t")).toBe("15");
    expect(await tree.outside(`git status --short; ${KEPT}`)).toBe("");
  });
});
