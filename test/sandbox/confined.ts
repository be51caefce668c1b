// A tree whose programs are confined by the sandbox layer alone, with no launcher or room around it.
import { join } from "node:path";
import * as v from "valibot";
import { expect, vi } from "vitest";
import { readText } from "../../src/base/files.ts";
import { processTable } from "../../src/base/process-table/index.ts";
import { silent } from "../../src/base/reporter.ts";
import { shellLine } from "../../src/base/text.ts";
import { isolationTable } from "../../src/config/tables/isolation.ts";
import { chooseIsolation, recordIsolation } from "../../src/sandbox/choice.ts";
import { confine } from "../../src/sandbox/confine.ts";
import { prepareIsolation } from "../../src/sandbox/preflight.ts";
import { test as worldTest } from "../support/test.ts";
import { obstacleTo, removeContainers, usePodman } from "./engines.ts";

export const MODES = ["sandbox", "docker"];

export const AGENT = {
  kind: "claude",
  "credential-files": ["~/.claude/login.json"],
  "credential-variables": ["CLAUDE_*"],
  "api-hosts": [],
};

const HELPERS = `
save() { echo "$1" > "$1"; git add -- "$1"; git commit -qm "$1"; }
await() { until eval "$1" > /dev/null 2>&1; do sleep 0.05; done; }
`;

/** What a control may change, and how that is undone. A socket stays, since a copy of one takes no connection. */
const FILES = "app app-worktrees bin home";
const BACK_UP = `tar -C "$ROOT" -cf "$ROOT/backup.tar" ${FILES}`;
const PUT_BACK = `cd "$ROOT"; find ${FILES} -depth ! -type s \\( ! -type d -o -empty \\) -delete; tar -xpf backup.tar`;

class ConfinedTree {
  constructor(world, mode) {
    const commonDir = join(world.repo, ".git");
    this.world = world;
    this.mode = mode;
    this.paths = {
      name: "t",
      path: world.tree("t"),
      adminDir: join(commonDir, "worktrees/t"),
      commonDir,
      root: world.repo,
      links: [],
    };
    this.settings = { engine: "podman", "pass-env": ["ROOT", "REPO", "TREES"] };
  }

  /** The command line that runs a bash script confined. */
  async argv(script, program = {}) {
    const settings = v.parse(isolationTable, this.settings);
    const choice = chooseIsolation({ mode: this.mode }, settings);
    const isolation = await prepareIsolation(choice, { settings, reporter: silent, inTree: true });
    await recordIsolation(this.paths.adminDir, isolation);
    const argv = ["bash", "--norc", "-euc", HELPERS + script];
    return confine(isolation, this.paths, { argv, terminal: false, agent: AGENT, ...program });
  }

  /** Wrapped, so that awaiting the start does not await the end. */
  async start(script, program = {}, options = {}) {
    const [node, ...args] = await this.argv(script, program);
    return { ended: this.world.run(node, args, { cwd: this.paths.path, ...options }) };
  }

  async run(...args) {
    return (await this.start(...args)).ended;
  }

  /** The output of a confined script that must succeed. */
  async sh(...args) {
    const { exitCode, stdout, stderr } = await this.run(...args);
    if (exitCode !== 0) throw new Error(`exit ${exitCode} from:\n${args[0]}\n${stdout}\n${stderr}`);
    return stdout;
  }

  /**
   * Each action must fail confined and succeed on the host, where it really happens and is then undone: aim it only at
   * the world. `inside` and `outside` set the variables for what has another path on each side.
   */
  async expectDenied(actions, { inside = "", outside = "", env } = {}) {
    const attempt = (action) => `status=0; ${shellLine(["bash", "-uc", action])} > /dev/null 2>&1 || status=$?
      case $status in 0) echo allowed ;; 127) echo "not found" ;; *) echo denied ;; esac`;
    const verdicts = (await this.sh(["set -a", inside, ...actions.map(attempt)].join("\n"), {}, { env })).split("\n");
    expect(actions.map((action, index) => [action, verdicts[index]])).toEqual(
      actions.map((action) => [action, "denied"]),
    );

    await this.world.sh(BACK_UP);
    for (const action of actions) {
      const control = await this.world.run("bash", ["-uc", `${outside}\n${action}`], { cwd: this.paths.path, env });
      expect(control, `unconfined: ${action}`).toMatchObject({ exitCode: 0 });
      await this.world.sh(PUT_BACK, { cwd: this.world.root });
    }
  }

  /** For a control: runs an agent's script unconfined, in a second tree. Returns a way to run more there. */
  async unconfined(script) {
    const cwd = this.world.tree("control");
    await this.world.sh(`git worktree add -q -b control "$TREES/control" main`);
    await this.world.sh(HELPERS + script, { cwd });
    return (more) => this.world.sh(more, { cwd });
  }

  /** Runs a script in the tree, on the host. */
  outside(script) {
    return this.world.sh(script, { cwd: this.paths.path });
  }
}

/** Kills the shell that would collect the work of this world's one supervisor, as a power cut would. */
export function killWatchdog(world) {
  const isWatchdog = (pid) =>
    processTable.one(pid)?.name === "sh" && readText(`/proc/${pid}/cmdline`)?.includes("/collect.");
  const [watchdog] = processTable.withVariable(`ROOT=${world.root}`).filter(isWatchdog);
  process.kill(watchdog, "SIGKILL");
}

const obstacles = new Map();

/** A `test` whose world can run `mode`, and that may ask for `{ tree }`. It skips, with the reason, where it cannot. */
export function testIn(mode) {
  return worldTest.extend({
    engine: [
      async ({ world, skip, task }, use) => {
        if (!obstacles.has(mode)) obstacles.set(mode, await obstacleTo(mode));
        if (obstacles.get(mode)) {
          process.stderr.write(`skipped "${task.fullName}": ${obstacles.get(mode)}\n`);
          skip(obstacles.get(mode));
        }
        if (mode === "docker") await usePodman(world);
        for (const [name, value] of Object.entries({ ...world.env, RIMZ_HOME: undefined })) vi.stubEnv(name, value);
        await use(mode);
        vi.unstubAllEnvs();
        await removeContainers(world);
      },
      { auto: true },
    ],
    tree: async ({ world, engine }, use) => {
      await world.sh(`git worktree add -q -b t "$TREES/t"; echo '{}' > .git/worktrees/t/rimz-worktree.json`);
      await use(new ConfinedTree(world, engine));
    },
  });
}
