import { join } from "node:path";
import { shellLine } from "../../src/base/text.ts";
import { sweepIsolation, tearDownIsolation } from "../../src/sandbox/teardown.ts";
import { inspectIsolation } from "../../src/worktree/gate/isolation.ts";
import { describe, expect } from "../support/test.ts";
import { AGENT, MODES, testIn } from "./confined.ts";
import { interceptPodman } from "./engines.ts";

const COPIES = "grep -rl 'login-[0-9]' ~/.rimz .git || true";
const commandLines = async (world) => (await world.sh("ps -eo args")).split("\n");

describe.each(MODES)("a program in %s", (mode) => {
  const test = testIn(mode);

  test("has its input, arguments, files and exit code passed through", async ({ world, tree }) => {
    world.write("home/brief's.md", "be brief\n");
    const file = join(world.home, "brief's.md");
    const [node, ...args] = await tree.argv(`cat - "$0"; echo "$1" >&2; exit 7`, { files: [file] });
    const result = await world.run(node, [...args, file, "-a $(b) 'c'"], { input: "typed\n", cwd: tree.paths.path });

    expect(result).toMatchObject({ exitCode: 7, stdout: "typed\nbe brief", stderr: "-a $(b) 'c'" });
  });

  test("gets owner-only copies of its own credentials, fresh at every entry and gone with the tree", async ({
    world,
    tree,
  }) => {
    const show = "cat ~/.claude/login.json 2> /dev/null || echo none";
    world.write("home/.claude/login.json", "login-1", { mode: 0o644 });
    expect(await tree.sh(`stat -c %a ~/.claude/login.json; ${show}; echo changed > ~/.claude/login.json`)).toBe(
      "600\nlogin-1",
    );
    expect(world.read("home/.claude/login.json")).toBe("login-1");

    await world.sh("rm ~/.claude/login.json");
    expect(await tree.sh(show)).toBe("none");
    world.write("home/.claude/login.json", "login-2");
    expect(await tree.sh(`${show}; mkdir -p ~/stuck/in; chmod a-w ~/stuck`)).toBe("login-2");
    expect(await tree.sh(show, { agent: { ...AGENT, kind: "codex", "credential-files": [] } })).toBe("none");

    expect(await world.sh(COPIES)).not.toBe("");
    const container = mode === "docker" ? "removed" : "none";
    expect(await tearDownIsolation(tree.paths)).toEqual({ container, credentials: "deleted", notes: [] });
    expect(await world.sh(COPIES)).toBe("");
  });

  test("gets the credentials of the account that its home variable picks", async ({ world, tree }) => {
    world.write("home/.claude/login.json", "usual");
    world.write("work-account/login.json", "picked");
    const agent = { ...AGENT, home: "~/.claude", "home-variable": "CLAUDE_HOME" };
    const env = { CLAUDE_HOME: join(world.root, "work-account") };

    expect(await tree.sh("printenv CLAUDE_HOME || cat ~/.claude/login.json", { agent }, { env })).toBe("picked");
  });

  test("can finish its work when told to stop, and leaves nothing running", async ({ world, tree }) => {
    const { ended } = await tree.start(`trap 'save last; exit 3' TERM
      setsid sh -c 'trap "" TERM; exec sleep 987${process.pid}' > /dev/null 2>&1 &
      touch started; while true; do sleep 0.05 || true; done`);
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    expect(inspectIsolation(tree.paths).running).toBe(true);
    await expect.poll(() => commandLines(world)).toContain(`sleep 987${process.pid}`);
    ended.kill("SIGTERM");

    expect((await ended).exitCode).toBe(3);
    expect(await world.sh("git log -1 --format=%s t")).toBe("last");
    await expect.poll(() => commandLines(world)).not.toContain(`sleep 987${process.pid}`);
  });

  test("has a terminal that resizes, with Ctrl-C and job control", async ({ world, tree }) => {
    const argv = await tree.argv("PS1='inside> ' exec bash --norc", { terminal: true });
    world.write("start.sh", `cd "$TREES/t"; exec ${shellLine(argv)}`);
    const window = await world.window("sh ../start.sh; echo ended with $?");
    await window.sees("inside>");

    await window.type("while sleep 0.1; do stty size; done");
    await window.resize(101, 33);
    await window.sees("33 101");
    await window.press("C-c");
    await window.type("clear; sh -c 'echo asleep$((1 + 1)); sleep 600'");
    await window.sees("asleep2");
    await window.press("C-z");
    await window.sees("Stopped");
    await window.type("kill -9 %1; wait; jobs; exit 5");
    await window.sees("ended with 5");
  });

  test("survives a Ctrl-C that it handles", async ({ world, tree }) => {
    const script = `exec node -e 'process.on("SIGINT", () => console.log("caught", ++n)); var n = 0; process.stdin.resume(); console.log("waiting")'`;
    world.write("start.sh", `cd "$TREES/t"; exec ${shellLine(await tree.argv(script, { terminal: true }))}`);
    const window = await world.window("sh ../start.sh");
    await window.sees("waiting");
    for (const count of [1, 2]) {
      await window.press("C-c");
      await window.sees(`caught ${count}`);
    }
  });

  test("is cleared by a sweep when its tree was removed by hand", async ({ world, tree }) => {
    world.write("home/.claude/login.json", "login-1");
    await tree.sh("true");
    expect(await sweepIsolation()).toEqual([]);
    await world.sh(`git worktree remove "$TREES/t"`);

    expect(await sweepIsolation()).toMatchObject([{ credentials: "deleted" }]);
    expect(await world.sh(COPIES)).toBe("");
  });
});

describe("a tree's container", () => {
  const test = testIn("docker");
  const containers = (world) => world.sh("podman ps --all --format '{{.State}}'");

  test("is one for all its programs, and stops with the last", async ({ world, tree }) => {
    const { ended } = await tree.start("touch /tmp/shared started; await 'test -e leave'");
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    await tree.sh("test -e /tmp/shared; echo kept > $npm_config_cache-note");
    expect(await containers(world)).toMatch(/^(Up|running)[^\n]*$/);
    await tree.outside("touch leave");

    expect((await ended).exitCode).toBe(0);
    expect(await containers(world)).toMatch(/^exited[^\n]*$/i);
    expect(await tree.sh("cat $npm_config_cache-note")).toBe("kept");
  });

  /** Podman exits 0 when SIGTERM cuts it short. This one does so for the first command line that matches. */
  async function cutShort(world, pattern) {
    const once = `case "$*" in ${pattern}) mkdir "$ROOT/cut" 2> /dev/null && exit 0; esac`;
    await interceptPodman(world, once);
  }

  test.for(["ps", "stop"])("still stops when podman's %s is cut short", async (step, { world, tree }) => {
    await cutShort(world, `${step}*`);
    await tree.run("true");
    expect(world.exists("cut")).toBe(true);
    await expect.poll(() => containers(world)).toMatch(/^exited[^\n]*$/i);
  });

  test("keeps a commit of the host's when passing it in is cut short", async ({ world, tree }) => {
    await tree.sh("true");
    await tree.outside("commit . host text");
    await cutShort(world, "exec*update-ref*");
    await tree.run("true");
    expect(world.exists("cut")).toBe(true);
    expect(await tree.outside("git log -1 --format=%s")).toBe("write host");
  });

  test("still kills what an ended program left when the first try is cut short", async ({ world, tree }) => {
    const { ended } = await tree.start("touch started; await 'test -e leave'");
    await expect.poll(() => world.exists(world.tree("t", "started"))).toBe(true);
    await cutShort(world, "exec*KILL");
    const second = await tree.start(`setsid sleep 986${process.pid} > /dev/null 2>&1 & await 'test -e seen'`);
    await expect.poll(() => commandLines(world)).toContain(`sleep 986${process.pid}`);
    await tree.outside("touch seen");
    await second.ended;
    expect(world.exists("cut")).toBe(true);
    await expect.poll(() => commandLines(world)).not.toContain(`sleep 986${process.pid}`);
    await tree.outside("touch leave");
    await ended;
  });

  test.for([
    ["skipped", "true"],
    ["failed", '[ "$1" = rm ]'],
  ])(
    "is reported as %s when it could not be removed, and swept later",
    async ([container, breaks], { world, tree }) => {
      await interceptPodman(world, `if [ -e "$ROOT/broken" ] && ${breaks}; then echo out of order >&2; exit 125; fi`);
      await tree.sh("true");
      world.write("broken", "");

      const notes = [expect.stringContaining("out of order")];
      expect(await tearDownIsolation(tree.paths)).toEqual({ container, credentials: "deleted", notes });
      await world.sh(`rm "$ROOT/broken"`);
      expect(await sweepIsolation()).toMatchObject([{ container: "removed" }]);
      expect(await containers(world)).toBe("");
    },
  );
});
