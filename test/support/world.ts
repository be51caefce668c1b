// A throwaway home and repository in which a test drives the built rimz as a user would.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { entryAt, findProgram, namesIn } from "../../src/base/files.ts";
import { processTable } from "../../src/base/process-table/index.ts";
import { sendSignal } from "../../src/base/processes.ts";
import { Window } from "./window.ts";

export const PROJECT = resolve(import.meta.dirname, "../..");
export const BIN = join(PROJECT, "dist/js/rimz.js");

// The folder goes before Node's, which may hold the system's git too.
const { TEST_GIT_FOLDER, GIT_DEFAULT_REF_FORMAT } = process.env;

const STAND_INS = ["claude", "codex", "gemini", "opencode", "aider", "copilot", "qwen", "pi", "gh", "tea", "glab"];

/** Notes its arguments (NUL-separated) and environment, then runs `$ROOT/NAME.sh` or answers each line until `quit`. */
const STAND_IN = `#!/bin/bash
name=\${0##*/}
{ echo "PWD=$PWD"; echo "PID=$$"; env; } > "$ROOT/$name.env"
for arg; do printf '%s\\0' "$arg"; done > "$ROOT/$name.$$" && mv "$ROOT/$name.$$" "$ROOT/$name.args"
if [ -e "$ROOT/$name.sh" ]; then exec bash "$ROOT/$name.sh" "$@"; fi
echo "$name is ready"
while IFS= read -r line && [ "$line" != quit ]; do echo "$name got: $line"; done
`;

const GIT_CONFIG = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
[gc]
	auto = 0
`;

const SHELL_HELPERS = `
# put FILE TEXT: writes a file, and its folders.
put() { mkdir -p "$(dirname "$1")"; printf '%s\\n' "$2" > "$1"; }
# commit DIR FILE TEXT: commits a file with this text.
commit() { put "$1/$2" "$3"; git -C "$1" add -- "$2"; git -C "$1" commit -qm "write $2"; }
# change DIR FILE LINE TEXT: commits a change to one line.
change() { commit "$1" "$2" "$(awk -v n="$3" -v text="$4" 'NR == n { $0 = text } 1' "$1/$2")"; }
# squash BRANCH: lands a branch on the main checkout's as one commit.
squash() { git -C "$REPO" merge -q --squash "refs/heads/$1" > /dev/null; git -C "$REPO" commit -qm "squash $1"; }
# publish: gives the repository an origin, at $ROOT/origin.git.
publish() {
  git clone -q --bare "$REPO" "$ROOT/origin.git"
  git -C "$REPO" remote add origin "$ROOT/origin.git"
  git -C "$REPO" fetch -q origin
  git -C "$REPO" remote set-head origin main
  git -C "$REPO" branch -q --set-upstream-to origin/main main
}
`;

export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), "rimz-")));
  home = join(this.root, "home");
  /** Holds `a.txt` and `b.txt`, each the lines 1 to 30, and ignores `.env*`, `local/`, `cache/` and `node_modules/`. */
  repo = join(this.root, "app");
  trees = join(this.root, "app-worktrees");
  env = {
    PATH: [join(this.root, "bin"), TEST_GIT_FOLDER ?? [], dirname(process.execPath), process.env.PATH].flat().join(":"),
    HOME: this.home,
    SHELL: "/bin/bash",
    TERM: "xterm-256color",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    ...(GIT_DEFAULT_REF_FORMAT && { GIT_DEFAULT_REF_FORMAT }),
    ROOT: this.root,
    REPO: this.repo,
    TREES: this.trees,
  };
  #windows = [];

  static async create() {
    const world = new World();
    world.write("home/.gitconfig", GIT_CONFIG);
    world.program("rimz", `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`);
    for (const name of STAND_INS) world.program(name, STAND_IN);
    world.write("app/.gitignore", ".env*\nlocal/\ncache/\nnode_modules/\n");
    await world.sh("git init -q; seq 30 > a.txt; seq 30 > b.txt; git add .; git commit -qm start");
    return world;
  }

  /** Runs a program in the main checkout. It never throws: look at `exitCode`, `stdout` and `stderr`. */
  run(program, args, options = {}) {
    const stdin = options.input === undefined ? "ignore" : "pipe";
    return execa(program, args, {
      cwd: this.repo,
      stdin,
      reject: false,
      extendEnv: false,
      ...options,
      env: { ...this.env, ...options.env },
    });
  }

  rimz(...args) {
    return this.run(process.execPath, [BIN, ...args]);
  }

  /** The --json result of a command that must succeed. */
  async json(...args) {
    return JSON.parse((await this.run(process.execPath, [BIN, "--json", ...args], { reject: true })).stdout);
  }

  /** The exit code and --json error of a command that must fail. */
  async failure(...args) {
    const { exitCode, stdout, stderr } = await this.rimz("--json", ...args);
    if (exitCode === 0 || stdout !== "")
      throw new Error(`rimz ${args.join(" ")} should fail and print nothing:\n${stdout}`);
    return { exitCode, ...JSON.parse(stderr).error };
  }

  /** Runs bash, with the helpers above, and throws at the first command that fails. Returns its output. */
  async sh(script, options = {}) {
    const { exitCode, stdout, stderr } = await this.run(
      "bash",
      ["-euo", "pipefail", "-c", SHELL_HELPERS + script],
      options,
    );
    if (exitCode !== 0) throw new Error(`exit ${exitCode} from:\n${script}\n${stderr}`);
    return stdout;
  }

  /** The tree's row in `worktree list`. */
  async row(name) {
    return (await this.json("worktree", "list")).worktrees.find((row) => row.name === name);
  }

  tree(name, ...inside) {
    return join(this.trees, name, ...inside);
  }

  /** Paths here are absolute, or start at the world's root. */
  write(path, text, options = {}) {
    mkdirSync(dirname(resolve(this.root, path)), { recursive: true });
    writeFileSync(resolve(this.root, path), text, options);
  }

  read(path) {
    return this.exists(path) ? readFileSync(resolve(this.root, path), "utf8") : undefined;
  }

  exists(path) {
    return existsSync(resolve(this.root, path));
  }

  config(toml) {
    this.write("home/.rimz/config.toml", toml);
  }

  /** Puts a program first on PATH. */
  program(name, text) {
    this.write(join("bin", name), text, { mode: 0o755 });
  }

  /** Makes a stand-in run this bash script instead of echoing lines. */
  script(name, text) {
    this.write(`${name}.sh`, text);
  }

  /** How the stand-in was last started; undefined until it has been. Poll it. */
  started(name) {
    const args = this.read(`${name}.args`)?.split("\0").slice(0, -1);
    if (!args) return undefined;
    return {
      args,
      env: Object.fromEntries(
        this.read(`${name}.env`)
          .split("\n")
          .map((line) => line.split(/=(.*)/)),
      ),
    };
  }

  /** Opens a terminal window with a shell in the main checkout, and types `command` into it. */
  async window(command, size = {}) {
    if (!findProgram("tmux")) this.skip("needs tmux");
    const window = new Window(this, join(this.root, `window-${this.#windows.length}`));
    this.#windows.push(window);
    await window.open(size);
    if (command) await window.type(command);
    return window;
  }

  /** A server outlives an uncaught exception, and only logs it. */
  serverFaults() {
    const rooms = join(this.home, ".rimz/rooms");
    const logs = namesIn(rooms).map((room) => join(rooms, room, "server.log"));
    return logs
      .filter((log) => entryAt(log)?.isFile())
      .flatMap((log) => this.read(log).match(/^\S+ uncaught: .*/gm) ?? []);
  }

  /** Whatever this world started, and nothing else, has its `ROOT` in its environment. */
  async dispose() {
    for (const window of this.#windows) await window.close();
    for (const pid of processTable.withVariable(`ROOT=${this.root}`)) sendSignal(pid, "SIGKILL");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
