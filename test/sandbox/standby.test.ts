// The supervisor that a room keeps started for its next confined pane.
import { cpSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../src/base/files.ts";
import { processTable } from "../../src/base/process-table/index.ts";
import { silent } from "../../src/base/reporter.ts";
import { loadConfigOrDefaults } from "../../src/config/load.ts";
import { openRepository } from "../../src/git/repository.ts";
import { expectsConfinement } from "../../src/launch/site.ts";
import { describe, expect } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";
import { install, panes, screen } from "./agent.ts";
import { MODES, testIn } from "./confined.ts";

const paneOf = async (world, wanted) => (await panes(world)).find(({ channel }) => channel === wanted);

/** The supervisors that wait for a pane. One that still starts up has its listening socket on disk. */
async function spares(world) {
  const taken = (await panes(world)).map(({ pid }) => pid);
  const found = processTable
    .withVariable(`ROOT=${world.root}`)
    .map((pid) => ({ pid, socket: /\0--standby\0(.*)\0/.exec(readText(`/proc/${pid}/cmdline`) ?? "")?.[1] }));
  return found
    .filter(({ pid, socket }) => socket && !world.exists(socket) && !taken.includes(pid))
    .map(({ pid }) => pid);
}

async function nextSpare(world) {
  await expect.poll(() => spares(world)).toHaveLength(1);
  return (await spares(world))[0];
}

async function launch(world, tree, mode = "sandbox") {
  await world.json("agents", "claude", "-w", tree, "--isolation", mode, "--detach");
  await expect.poll(() => screen(world, `@claude#${tree}`)).toContain("claude waits");
  return paneOf(world, tree);
}

describe.each(MODES)("a pane in %s that takes over the spare", (mode) => {
  testIn(mode)("has its own launch's folder, size, variables and login, and is confined", async ({ world }) => {
    install(world);
    await world.sh("put ~/.claude/.credentials.json usual; put $ROOT/moved/.credentials.json moved");
    world.env.ANTHROPIC_API_KEY = "of-the-room";
    await launch(world, "first", mode);
    await world.json("message", "@claude#first", "stty size > size");
    await expect.poll(() => world.read(world.tree("first", "size"))).toMatch(/\d+ \d+/);
    const size = world.read(world.tree("first", "size")).trim();
    const spare = await nextSpare(world);

    delete world.env.ANTHROPIC_API_KEY;
    world.env.CLAUDE_CONFIG_DIR = join(world.root, "moved");
    const { id, pid } = await launch(world, "second", mode);
    expect(pid).toBe(spare);
    const facts = `$RIMZ_PANE \${PWD##*/} $(stty size) key=$ANTHROPIC_API_KEY $(cat ~/.claude/.credentials.json)`;
    await world.json("message", id, `touch $REPO/escaped; git commit -q --allow-empty -m "${facts}"`);
    await expect.poll(() => world.sh("git log -1 --format=%s second")).toBe(`${id} second ${size} key= moved`);
    expect(world.exists("app/escaped")).toBe(false);

    await world.json("pane", "close", id);
    await expect.poll(() => processTable.one(spare)).toBeUndefined();
    expect(await nextSpare(world)).not.toBe(spare);

    await world.json("message", (await launch(world, "control", "host")).id, "touch $REPO/escaped");
    await expect.poll(() => world.exists("app/escaped")).toBe(true);
    await world.json("server", "stop");
  });
});

describe("the spare", () => {
  const test = testIn("sandbox");

  test("is kept by a room that has only a shell, if isolation was used in its repository", async ({ world }) => {
    install(world);
    await world.json("agents", "claude", "save work", "-p", "-w", "t", "--isolation", "sandbox");
    await world.json("agents", "term", "--detach");
    const spare = await nextSpare(world);
    expect((await launch(world, "plain", "host")).pid).not.toBe(spare);
    expect((await launch(world, "t")).pid).toBe(spare);
    await world.json("server", "stop");
  });

  test("is not wanted where every tree runs on the host, unless isolation is the default", async ({ world }) => {
    const isWanted = async () =>
      expectsConfinement(await openRepository(world.repo), await loadConfigOrDefaults(silent));
    await world.json("worktree", "new", "t");
    expect(await isWanted()).toBe(false);
    world.config('[isolation]\nmode = "sandbox"\n');
    expect(await isWanted()).toBe(true);
  });

  test("is not missed when it has been killed", async ({ world }) => {
    install(world);
    await launch(world, "first");
    const spare = await nextSpare(world);
    process.kill(spare, "SIGKILL");
    await expect.poll(() => processTable.one(spare)).toBeUndefined();
    await launch(world, "second");
    expect(await nextSpare(world)).not.toBe(spare);
    await world.json("server", "stop");
  });

  test("is ended, and not used, once rimz has been upgraded", async ({ world }) => {
    install(world);
    const installed = (name) => join(world.root, "installed", name);
    for (const name of ["dist", "config", "package.json"])
      cpSync(join(PROJECT, name), installed(name), { recursive: true });
    symlinkSync(join(PROJECT, "node_modules"), installed("node_modules"));
    world.program("rimz", `#!/bin/sh\nexec node '${installed("dist/js/rimz.js")}' "$@"\n`);
    const open = async (tree) => {
      await world.sh(`rimz agents claude -w ${tree} --isolation sandbox --detach`);
      await expect.poll(() => screen(world, `@claude#${tree}`)).toContain("claude waits");
      return (await paneOf(world, tree)).pid;
    };
    await open("first");
    const current = await nextSpare(world);
    expect(await open("second")).toBe(current);

    const stale = await nextSpare(world);
    utimesSync(installed("dist/js/confine.js"), 0, 0);
    expect(await open("third")).not.toBe(stale);
    await expect.poll(() => processTable.one(stale)).toBeUndefined();
    await world.json("server", "stop");
  });

  test.for(["empties", "is killed"])("ends with a room that %s", async (fate, { world }) => {
    install(world);
    const { id } = await launch(world, "t");
    await nextSpare(world);
    if (fate === "empties") await world.json("pane", "close", id);
    else process.kill((await world.json("server", "status")).pid, "SIGKILL");
    await expect.poll(() => processTable.withVariable(`ROOT=${world.root}`)).toEqual([]);
  });
});
