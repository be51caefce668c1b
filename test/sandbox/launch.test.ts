// Isolation as a user meets it, through the built rimz.
import { join } from "node:path";
import { describe, expect, test as anywhere } from "../support/test.ts";
import { CONFIG, install, panes, screen } from "./agent.ts";
import { killWatchdog, MODES, testIn } from "./confined.ts";
import { interceptPodman } from "./engines.ts";

describe.each(MODES)("a launch in %s", (mode) => {
  const test = testIn(mode);
  const headless = (world, script, ...flags) => world.rimz("agents", "claude", script, "-p", "-w", "t", ...flags);

  test("commits in its tree, which remembers the choice through a removal and a restore", async ({ world }) => {
    install(world);
    await world.sh("put cache/model weights; put .worktreelink cache; put ~/.claude/.credentials.json login-1");
    const script = "save work; cat cache/model ~/.claude/.credentials.json; touch cache/new $REPO/new 2> /dev/null";
    expect(await headless(world, script, "--isolation", mode)).toMatchObject({
      exitCode: 1,
      stdout: "weights\nlogin-1",
    });
    expect(await world.sh("git log -1 --format=%s t; ls cache")).toBe("work\nmodel");
    expect(await world.row("t")).toMatchObject({
      state: "unlanded",
      dirty: false,
      isolation: { mode, firewall: false },
    });

    expect((await headless(world, "echo $RIMZ_ISOLATION")).stdout).toBe(mode);
    for (const flags of [["--isolation", "host"], ["--firewall"], ["--template", "other"]])
      expect(await world.failure("agents", "claude", "-w", "t", "--detach", ...flags)).toMatchObject({
        exitCode: 5,
        code: "ISOLATION_MISMATCH",
      });

    const copies = "grep -rl login-1 ~/.rimz .git || true";
    expect(await world.sh(copies)).not.toBe("");
    const { stdout } = await world.rimz("worktree", "remove", "t", "--force");
    expect(stdout).toMatch(mode === "docker" ? /container.*removed/ : /credentials.*deleted/);
    expect(await world.sh(copies)).toBe("");
    await world.json("worktree", "restore", "t");
    expect((await headless(world, "echo $RIMZ_ISOLATION; git log -1 --format=%s")).stdout).toBe(`${mode}\nwork`);
    expect((await world.rimz("worktree", "list")).stdout).toContain(mode);

    await world.json("agents", "claude", script, "-p", "-w", "control");
    expect([world.exists("app/cache/new"), world.exists("app/new")]).toEqual([true, true]);
  });

  test("passes a signal on when headless, and publishes what the agent then commits", async ({ world }) => {
    install(world);
    // The signal comes by two ways, and its second arrival must not end the commit, nor what leads up to it.
    const script = `trap 'trap "" TERM; env --default-signal sleep 0.3 && save last; exit 3' TERM; touch started; while true; do sleep 0.05; done`;
    const run = headless(world, script, "--isolation", mode, "--firewall");
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    run.kill("SIGTERM");
    expect((await run).exitCode).toBe(3);
    expect(await world.sh("git log -1 --format=%s t; ls ~/.rimz/isolation/trees/*/entries")).toBe("last");
  });

  test("still answers its caller when its tree is removed by force", async ({ world }) => {
    install(world);
    const script = "save work; touch started; exec sleep 600";
    const run = headless(world, script, "--isolation", mode, "--json");
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    await world.json("worktree", "remove", "t", "--force");

    const { stdout, exitCode } = await run;
    expect(exitCode).toBe(143);
    expect(JSON.parse(stdout)).toMatchObject({ handle: "claude", exitCode });
    await world.json("worktree", "restore", "t");
    expect(await world.sh("git log -1 --format=%s t")).toBe("work");
  });

  test("keeps the commits of a headless launch that is killed", async ({ world }) => {
    install(world);
    const script = "touch started; until test -e go; do sleep 0.05; done; save work; touch saved; exec sleep 600";
    const run = headless(world, script, "--isolation", mode);
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    run.kill("SIGSTOP");
    world.write(world.tree("t", "go"), "");
    await expect.poll(() => world.exists(world.tree("t", "saved"))).toBe(true);
    run.kill("SIGKILL");
    await expect.poll(() => world.sh("git log -1 --format=%s t")).toBe("work");
    await run;
  });

  test("leaves the caller's own files of its sockets' names alone", async ({ world }) => {
    install(world);
    await world.sh("put messages.sock mine; put proxy.sock mine");
    expect((await headless(world, "echo ran", "--isolation", mode, "--firewall")).stdout).toBe("ran");
    expect(await world.sh("cat messages.sock proxy.sock")).toBe("mine\nmine");
  });

  test("has its status shown, and messages only the confined agents beside it", async ({ world }) => {
    install(world);
    await world.json("agents", "claude,codex+term", "-w", "t", "--isolation", mode, "--detach");
    await world.json("agents", "codex:outsider", "--channel", "t", "--detach");
    await expect
      .poll(async () => (await panes(world)).map(({ status }) => status))
      .toEqual(["idle", "idle", "running", "idle"]);

    await world.json(
      "message",
      "@claude",
      "rimz message @codex 'save heard'; for to in outsider term; do rimz message @$to hi; echo $to=$?; done",
    );
    await expect.poll(() => world.sh("git log -1 --format=%s t")).toBe("heard");
    await expect.poll(() => screen(world, "@claude")).toMatch(/outsider=5[^]*term=5/);
    expect(await screen(world, "@outsider")).not.toContain("hi");
    await world.json("message", "@outsider", "echo hi-$((6 * 7))");
    await expect.poll(() => screen(world, "@outsider")).toContain("hi-42");

    await world.json("pane", "close", "@claude");
    await world.json("message", "@codex", "exit");
    await expect.poll(async () => (await panes(world)).find(({ handle }) => handle === "codex").status).toBe("exited");
    await world.json("pane", "send", "@codex", "echo shell-in-$RIMZ_ISOLATION", "--enter");
    await expect.poll(() => screen(world, "@codex")).toContain(`shell-in-${mode}`);
    await world.json("server", "stop");
    if (mode === "docker") await expect.poll(() => world.sh("podman ps --quiet")).toBe("");
  });

  test("is listed once among its tree's holders, and hides nobody else", async ({ world }) => {
    install(world);
    await world.json("agents", "claude", "-w", "t", "--isolation", mode, "--detach");
    await expect.poll(() => screen(world, "@claude#t")).toContain("claude waits");
    const visitor = world.run("sleep", ["600"], { cwd: world.tree("t") });
    await expect
      .poll(async () => (await world.row("t")).holders.map(({ label }) => label))
      .toEqual(["@claude#t", "sleep"]);
    visitor.kill();
    await world.json("server", "stop");
  });

  test("confines a swarm's agents and their tests", async ({ world }) => {
    install(world);
    const seesCheckout = `test -e ${world.repo}/a.txt`;
    await world.sh(seesCheckout);
    const tests = `test "$RIMZ_ISOLATION" = ${mode} && test -e left && ! ${seesCheckout}`;
    const flags = ["--agents", "claude,codex", "--test-cmd", tests, "--isolation", mode];
    const swarm = await world.json("swarm", "save fix; case $0 in *codex) touch left ;; esac", ...flags);
    expect(swarm.winner).toBe("c2");

    await world.json("swarm", "merge", "c2");
    await world.json("swarm", "purge", "--all");
    expect(await world.sh("git ls-files fix left; ls ~/.rimz/isolation/trees")).toBe("fix\nleft");
  });

  test("keeps a commit that was made as everything was killed", async ({ world }) => {
    install(world);
    // Not an agent, whose turn would get a checkpoint, which collects the commits.
    world.config(`${CONFIG}\n[agents.commands]\nplain = "env claude"`);
    await world.json("agents", "plain", "-w", "t", "--isolation", mode, "--detach");
    await expect.poll(() => screen(world, "@plain")).toContain("plain waits");
    const [{ pid }] = await panes(world);
    const server = (await world.json("server", "status")).pid;
    // An empty commit leaves the files clean, so nothing but the private repository knows of it.
    process.kill(pid, "SIGSTOP");
    await world.json(
      "pane",
      "send",
      "@plain",
      "git commit -q --allow-empty -m last; git switch -qc side; save aside; git switch -q t; echo $((40 + 2))",
      "--enter",
    );
    await expect.poll(() => screen(world, "@plain")).toMatch(/^42$/m);
    killWatchdog(world);
    for (const victim of [server, pid]) process.kill(victim, "SIGKILL");

    // A command that only reads moves no branch, and does not take the tree for empty.
    await expect.poll(async () => (await world.row("t")).keepReasons).toEqual(["unknown"]);
    await world.json("worktree", "sweep", "--dry-run");
    expect(await world.sh("git log -1 --format=%s t")).toBe("start");
    await world.json("worktree", "lease", "t");
    expect(await world.sh("git log -1 --format=%s t; git log --all --format=%s --grep aside")).toBe("last\naside");
  });
});

describe("a headless launch whose container does not start", () => {
  const test = testIn("docker");
  async function run(world, instead, ...flags) {
    install(world);
    await interceptPodman(world, `if [ "$1 $2" = "run --detach" ]; then ${instead}; fi`);
    return { ended: world.rimz("agents", "claude", "true", "-p", "-w", "t", "--isolation", "docker", ...flags) };
  }

  test("says why, and leaves no tree", async ({ world }) => {
    const { ended } = await run(world, "echo out of order >&2; exit 125");
    expect(await ended).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/not started.*out of order/) });
    expect(world.exists(world.tree("t"))).toBe(false);
  });

  test("says why in the format that was asked for", async ({ world }) => {
    const { ended } = await run(world, "echo out of order >&2; exit 125", "--json");
    const { exitCode, stdout, stderr } = await ended;
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout || stderr).error.message).toMatch(/not started.*out of order/);
  });

  test("can be interrupted, and leaves no tree", async ({ world }) => {
    const { ended } = await run(world, `touch "${world.root}/stuck"; exec sleep 600`);
    await expect.poll(() => world.exists("stuck")).toBe(true);
    ended.kill("SIGTERM");
    expect((await ended).exitCode).toBe(143);
    expect(world.exists(world.tree("t"))).toBe(false);
  });
});

testIn("sandbox")("a folder on PATH that only spells the home folder does not show it", async ({ world }) => {
  install(world);
  await world.sh("put ~/secret mine; mkdir -p $ROOT/elsewhere/v1; ln -s $ROOT/elsewhere/v1 ~/tool");
  world.env.PATH += `:${world.home}/tool/..`;
  const script = `cat ${world.home}/secret || echo hidden`;
  expect((await world.rimz("agents", "claude", script, "-p", "-w", "t", "--isolation", "sandbox")).stdout).toBe(
    "hidden",
  );
  expect((await world.rimz("agents", "claude", script, "-p", "-w", "control")).stdout).toBe("mine");
});

testIn("sandbox")("agents of a renamed tree commit, and reach those that came later", async ({ world }) => {
  install(world);
  await world.json("agents", "claude", "-w", "t", "--isolation", "sandbox", "--detach");
  await expect.poll(() => screen(world, "@claude")).toContain("claude waits");
  await world.sh("rimz worktree rename t login; rimz agents codex -w login --detach");
  await expect.poll(() => screen(world, "@codex")).toContain("codex waits");
  await world.json("message", "@claude#login", "save one; rimz message @codex 'save two'");
  await expect.poll(() => world.sh("git log --format=%s login")).toBe("two\none\nstart");
  await world.json("server", "stop");
});

testIn("sandbox")("a headless launch ends with its agent, though a message of its still waits", async ({ world }) => {
  install(world);
  await world.json("agents", "codex", "-w", "t", "--isolation", "sandbox", "--detach");
  const script = "rimz message @codex 'touch heard; sleep 600' --wait & until test -e heard; do sleep 0.05; done";
  await expect.poll(() => screen(world, "@codex")).toContain("codex waits");
  expect((await world.rimz("agents", "claude", script, "-p", "-w", "t")).exitCode).toBe(0);
  await world.json("server", "stop");
});

testIn("sandbox")("a confined --wait exits 6 when the other agent becomes blocked", async ({ world }) => {
  install(world);
  await world.json("agents", "codex", "-w", "t", "--isolation", "sandbox", "--detach");
  await expect.poll(() => screen(world, "@codex")).toContain("codex waits");
  const script = String.raw`rimz message @codex 'printf "\e]7501;state=blocked\a"; read -r' --wait`;
  const asked = await world.rimz("agents", "claude", script, "-p", "-w", "t");
  expect(asked).toMatchObject({ exitCode: 6, stderr: expect.stringContaining("blocked") });
  await world.json("server", "stop");
});

describe("before any tree is made", () => {
  const refusal = async (world, ...flags) => {
    const failure = await world.failure("agents", "claude", "-w", "t", "--detach", ...flags);
    expect([world.exists(world.trees), world.started("claude")]).toEqual([false, undefined]);
    return failure;
  };

  anywhere.for(MODES)("a missing engine for %s is refused, with the fix", async (mode, { world }) => {
    await world.sh(`ln -s "$(command -v git)" "$ROOT/bin"`);
    world.env.PATH = join(world.root, "bin");
    expect(await refusal(world, "--isolation", mode)).toMatchObject({
      exitCode: 1,
      code: "MISSING_DEPENDENCY",
      hint: expect.stringContaining("--isolation"),
    });
  });

  anywhere("an engine that does not work is refused, in its own words", async ({ world }) => {
    for (const name of ["bwrap", "docker", "podman"])
      world.program(name, `#!/bin/sh\necho ${name} is down >&2; exit 1\n`);
    expect((await refusal(world, "--isolation", "sandbox")).message).toContain("bwrap is down");
    expect(await refusal(world, "--isolation", "docker", "--dry-run")).toMatchObject({
      message: expect.stringMatching(/docker is down[^]*podman is down/),
      hint: expect.stringContaining("systemctl start docker"),
    });
  });

  anywhere(
    "a broken bubblewrap is nothing to a tree that runs on the host, whatever the default",
    async ({ world }) => {
      install(world);
      await world.json("agents", "claude", "save work", "-p", "-w", "t", "--isolation", "host");
      world.config('[isolation]\nmode = "sandbox"\n');
      world.program("bwrap", "#!/bin/sh\nexit 1\n");
      expect(await world.rimz("agents", "claude", "echo ran", "-p", "-w", "t")).toMatchObject({
        exitCode: 0,
        stdout: "ran",
      });
    },
  );

  anywhere("bad flags and broken templates are refused", async ({ world }) => {
    world.write("home/.rimz/templates/half/container.json", "{}");
    expect(await refusal(world, "--isolation", "sandbx")).toMatchObject({
      code: "USAGE",
      hint: expect.stringContaining("`sandbox`"),
    });
    expect((await refusal(world, "--firewall")).code).toBe("USAGE");
    expect((await refusal(world, "--isolation", "sandbox", "--template", "half")).code).toBe("USAGE");
    expect((await refusal(world, "--isolation", "docker", "--template", "none")).code).toBe("NOT_FOUND");
    expect((await refusal(world, "--isolation", "docker", "--template", "half")).message).toContain("lacks Dockerfile");
    expect((await world.failure("agents", "claude", "--isolation", "sandbox", "--detach")).hint).toContain("-w");
  });

  testIn("docker")("a dry run shows the choice, and a failed build says why", async ({ world }) => {
    world.config(`${CONFIG}mode = "docker"\nfirewall = true\nallow-hosts = ["example.com"]\n`);
    world.write("home/.rimz/templates/default/Dockerfile", "FROM scratch\nCOPY absent-file /\n");

    const { stdout } = await world.rimz("agents", "claude", "-w", "t", "--dry-run");
    expect(stdout).toMatch(/docker[^]*template.*default[^]*firewall.*example\.com/);
    expect((await refusal(world)).message).toContain("absent-file");
  });
});

anywhere("a tree whose recorded mode is unknown is never entered unconfined", async ({ world }) => {
  await world.json("worktree", "new", "t");
  world.write(
    "app/.git/worktrees/t/rimz-isolation.json",
    '{"version":1,"mode":"jail","template":null,"firewall":false}',
  );

  expect(await world.failure("agents", "claude", "hi", "-p", "-w", "t")).toMatchObject({
    exitCode: 5,
    message: expect.stringContaining("`jail`"),
    hint: expect.stringContaining("rimz-isolation.json"),
  });
  expect(world.started("claude")).toBeUndefined();
  expect((await world.row("t")).keepReasons).toEqual(["unknown"]);

  await world.sh("rm .git/worktrees/t/rimz-isolation.json; rimz agents claude hi -p -w t");
  expect(world.started("claude")).toBeDefined();
});
