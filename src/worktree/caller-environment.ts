// What a program inherits from whoever ran rimz. Nothing may lead it back into another checkout, where an install or a
// test run would act on the wrong files, or tell it that it is part of another agent.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { inflateSync } from "node:zlib";
import * as v from "valibot";
import { isInside } from "../base/paths.ts";
import { gitDirOf } from "../git/checkout.ts";
import { inheritedEnvironment } from "../git/environment.ts";

type Environment = Record<string, string>;
type PathTest = (path: string | undefined) => boolean;

/** What agents set for their own commands. A Claude Code that finds them refuses to start, or saves no transcript. */
const AGENT_MARKERS = [
  /^(CLAUDECODE|CLAUDE_PID|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE|CLAUDE_AGENT_SDK_VERSION)$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|CHILD_SESSION|(HOST_)?SESSION_ID|SESSION_ATTENDED|MESSAGING_(SOCKET|TOKEN))$/,
  /^CODEX_(THREAD_ID|SESSION_ID|CI|PERMISSION_PROFILE|SANDBOX|SANDBOX_NETWORK_DISABLED)$/,
  /^(GEMINI_CLI|GEMINI_CLI_NO_RELAUNCH|OPENCODE|OPENCODE_PID|QWEN_CODE|QWEN_CODE_NO_RELAUNCH|COPILOT_CLI|CURSOR_AGENT|AI_AGENT)$/,
];

/** Where tools look for the project and its code. */
// oxfmt-ignore
const PROJECT_PATHS = [
  "PYTHONPATH", "UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "BUNDLE_GEMFILE",
  "NODE_PATH", "INIT_CWD", "PROJECT_CWD", "npm_config_local_prefix", "npm_package_json",
];

const VIRTUALENV = /^(VIRTUAL_ENV(_PROMPT)?|_OLD_VIRTUAL_.*|(POETRY|PIPENV|HATCH_ENV)_ACTIVE)$/;
const CONDA = /^(CONDA_(PREFIX(_\d+)?|DEFAULT_ENV|PROMPT_MODIFIER|SHLVL)|PIXI_(IN_SHELL|(PROJECT|ENVIRONMENT)_.*))$/;

/** The values from before an `.envrc`, and the new ones. */
const DirenvDiff = v.object({ p: v.record(v.string(), v.string()), n: v.record(v.string(), v.string()) });

/** For a program that is to run in `folder`. */
export function callerEnvironment(folder: string): Environment {
  const env = inheritedEnvironment();
  if (env.OPENCODE) delete env.AGENT;
  for (const markers of AGENT_MARKERS) unset(env, markers);

  const here = callerFolder();
  const [from, to] = [checkoutsAround(here), checkoutsAround(folder)];
  const repositories = [from[0], to[0]].map((checkout) => checkout?.repository);
  const isElsewhere: PathTest = (path = "") => {
    const owner = checkoutsAround(path).find(({ repository }) => repositories.includes(repository));
    return owner !== undefined && owner.path !== to[0]?.path;
  };

  if (isElsewhere(env.DIRENV_DIR?.replace(/^-/, ""))) leaveDirenv(env, isElsewhere);
  if (isElsewhere(env.VIRTUAL_ENV) || (hasManagedVirtualenv(env) && isElsewhere(here)))
    deactivate(env, env.VIRTUAL_ENV, VIRTUALENV);
  if (isElsewhere(env.CONDA_PREFIX)) deactivate(env, env.CONDA_PREFIX, CONDA);
  dropEntries(env, "PATH", (entry) => holdsDependencies(entry) && isElsewhere(entry));
  for (const name of PROJECT_PATHS) dropEntries(env, name, isElsewhere);
  return env;
}

function callerFolder(): string {
  try {
    return process.cwd();
  } catch {
    // The caller has just removed the tree that it stood in.
    return "/";
  }
}

/** The nearest first. A home folder that is kept in git is no project. */
function checkoutsAround(path: string): { path: string; repository: string }[] {
  if (!isAbsolute(path) || isInside(path, homedir()) || path === dirname(path)) return [];
  const gitDir = gitDirOf(path);
  const above = checkoutsAround(dirname(path));
  if (!gitDir) return above;
  return [{ path: realpathSync(path), repository: gitDir.replace(/\/worktrees\/[^/]+$/, "") }, ...above];
}

/** These keep a project's virtualenv outside it. */
function hasManagedVirtualenv({ POETRY_ACTIVE, PIPENV_ACTIVE, HATCH_ENV_ACTIVE, VIRTUAL_ENV = "" }: Environment) {
  return Boolean(POETRY_ACTIVE || PIPENV_ACTIVE || HATCH_ENV_ACTIVE) || VIRTUAL_ENV.includes("/pypoetry/virtualenvs/");
}

/** Any other folder of a checkout is on PATH by the user's own choice. */
function holdsDependencies(entry: string): boolean {
  return (
    entry.includes("/node_modules/") || ["pyvenv.cfg", "conda-meta"].some((sign) => existsSync(join(entry, "..", sign)))
  );
}

function deactivate(env: Environment, prefix: string | undefined, variables: RegExp): void {
  if (prefix) dropEntries(env, "PATH", (entry) => join(entry, ".") === join(prefix, "bin"));
  unset(env, variables);
}

/** Only paths are taken back. The rest of an `.envrc`, such as a toolchain or a key, serves a tree as well. */
function leaveDirenv(env: Environment, isElsewhere: PathTest): void {
  const { p: before, n: loaded } = readDirenvDiff(env.DIRENV_DIFF ?? "");
  unset(env, /^DIRENV_(DIR|FILE|DIFF|WATCHES)$/);
  for (const [name, value] of Object.entries(loaded)) {
    const earlier = before[name];
    const added = value
      .split(delimiter)
      .filter((entry) => isElsewhere(entry) && !earlier?.split(delimiter).includes(entry));
    if (added.length === 0 || name.startsWith("RIMZ_")) continue;
    if (/(PATH|DIRS)$/.test(name)) dropEntries(env, name, (entry) => added.includes(entry));
    else if (env[name] === value) delete env[name];
    if (earlier !== undefined) env[name] ??= earlier;
  }
}

function readDirenvDiff(encoded: string): v.InferOutput<typeof DirenvDiff> {
  try {
    return v.parse(DirenvDiff, JSON.parse(inflateSync(Buffer.from(encoded, "base64url")).toString()));
  } catch {
    // The format is direnv's own, and may change.
    return { p: {}, n: {} };
  }
}

function dropEntries(env: Environment, name: string, isDropped: (entry: string) => boolean): void {
  const kept = env[name]?.split(delimiter).filter((entry) => !isDropped(entry));
  if (kept?.length) env[name] = kept.join(delimiter);
  else delete env[name];
}

function unset(env: Environment, names: RegExp): void {
  for (const name of Object.keys(env)) if (names.test(name)) delete env[name];
}
