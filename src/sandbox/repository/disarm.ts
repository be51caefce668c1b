// An agent can make a repository inside its tree, and git on the host would obey that repository's config and hooks.
// Once the agent has gone, whatever in it could run a command is renamed. Its commits and files stay as they are.
import { isUtf8 } from "node:buffer";
import { chmodSync, lstatSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { formatSettings, parseSettings, type Setting } from "../../git/config.ts";
import { gitAlone } from "../../git/repository.ts";
import { privateGitDir, type TreePaths } from "../paths.ts";

const INERT_KEYS = [
  /^core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)$/,
  /^(user\.(name|email)|extensions\.(objectformat|refstorage)|remote\..+\.(url|fetch)|branch\..+\.(remote|merge))$/,
];
/** Each brings in another config, or holds a list of commands. */
const ARMED_ENTRIES = ["commondir", "config.worktree", "modules", "worktrees", "rebase-merge"];

// Paths here have a character for each byte, since a name that is not UTF-8 would otherwise hide a folder.
const bytes = (path: string) => Buffer.from(path, "latin1");
const spelled = (path: string) => Buffer.from(path).toString("latin1");
const statOf = (path: string) => lstatSync(bytes(path), { throwIfNoEntry: false });

/** Returns what it renamed, from the top of the tree. The agent could not write in the `sealed` folders. */
export async function disarmInnerRepositories({ path, adminDir }: TreePaths, sealed: string[]): Promise<string[]> {
  if (!entryAt(path)) return [];
  const top = spelled(path);
  const firstRun = entryAt(join(privateGitDir(adminDir), "objects/info/alternates"))?.mtimeMs ?? 0;
  const renamed: string[] = [];
  const trusted = [".git", ...sealed].map((folder) => join(top, spelled(folder)));
  for (const found of gitEntriesIn(top, firstRun).filter(
    (found) => !trusted.some((folder) => isInside(folder, found)),
  )) {
    if (statOf(found)?.isDirectory()) renamed.push(...(await disarmGitDir(found)));
    else if (!isHarmlessPointer(found, spelled(adminDir))) renamed.push(setAside(found));
  }
  return renamed.map((found) => bytes(found.slice(top.length + 1)).toString());
}

/** Deepest first, since disarming a repository may rename a folder that holds another. */
function gitEntriesIn(folder: string, since: number): string[] {
  return entriesIn(folder).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.name.toLowerCase() === ".git") return [path];
    if (!entry.isDirectory()) return [];
    return [...gitEntriesIn(path, since), ...(isBareRepositoryChanged(path, since) ? [path] : [])];
  });
}

/** Git obeys one of these from any folder in it. One that no program has touched is the user's, such as a fixture. */
function isBareRepositoryChanged(folder: string, since: number): boolean {
  const has = (name: string) => isThere(join(folder, name));
  if (!has("HEAD") || !(has("commondir") || (has("objects") && has("refs")))) return false;
  const isChanged = (path: string): boolean => {
    const stats = statOf(path);
    if (!stats) return false;
    return (
      stats.ctimeMs >= since || (stats.isDirectory() && entriesIn(path).some(({ name }) => isChanged(join(path, name))))
    );
  };
  return isChanged(folder);
}

function isThere(path: string): boolean {
  try {
    return statOf(path) !== undefined;
  } catch {
    // Git could not look into this folder either.
    return false;
  }
}

function entriesIn(folder: string) {
  const read = () => readdirSync(bytes(folder), { withFileTypes: true, encoding: "latin1" });
  try {
    return read();
  } catch (error) {
    const stats = hasCode(error, "EACCES") ? statOf(folder) : undefined;
    if (!stats) throw error;
    // Git can enter a folder that cannot be listed. One that is somebody else's is not the agent's work.
    if (stats.uid !== process.getuid?.()) return [];
    chmodSync(bytes(folder), stats.mode | 0o700);
    return read();
  }
}

/** A submodule's pointer leads into the admin dir, which the agent cannot write. */
function isHarmlessPointer(pointer: string, adminDir: string): boolean {
  if (!statOf(pointer)?.isFile()) return false;
  const text = readFileSync(bytes(pointer), "latin1");
  if (!text.startsWith("gitdir: ")) return true;
  const written = text.slice("gitdir: ".length).replace(/[\r\n]+$/, "");
  // Those of the agent's own worktrees lead nowhere on the host, and it needs them when it comes back.
  if (/^[\w.-]*\w$/.test(written.replace(`${adminDir}/worktrees/`, "")) && written.startsWith(adminDir)) return true;
  try {
    const target = written.startsWith("/") ? written : `${join(pointer, "..")}/${written}`;
    return isInside(join(adminDir, "modules"), realpathSync.native(bytes(target), "latin1"));
  } catch {
    return false;
  }
}

async function disarmGitDir(gitDir: string): Promise<string[]> {
  const hooks = join(gitDir, "hooks");
  const hasHooks = statOf(hooks)?.isDirectory()
    ? entriesIn(hooks).some(({ name }) => !name.endsWith(".sample"))
    : statOf(hooks) !== undefined;
  const armed = [...ARMED_ENTRIES.map((name) => join(gitDir, name)).filter(statOf), ...(hasHooks ? [hooks] : [])];
  return [...armed.map(setAside), ...(await disarmConfig(join(gitDir, "config"))), ...(await disarmIndex(gitDir))];
}

/** Git checks a path on its way into an index, not on its way out. A forged one could list a submodule that no walk meets. */
async function disarmIndex(gitDir: string): Promise<string[]> {
  const index = join(gitDir, "index");
  if (!statOf(index)) return [];
  if (!statOf(index)?.isFile() || !isUtf8(bytes(gitDir))) return [setAside(index)];
  const git = CheckoutGit.foreign({ path: "/", adminDir: bytes(gitDir).toString() });
  const { status, stdout } = await git.run(["ls-files", "-z"], { timeoutMs: 60_000 });
  const leaves = /(^|\0)\/|(^|[\0/])\.(\.|git)[\0/]/i.test(stdout.toString("latin1"));
  return status === 0 && !leaves ? [] : [setAside(index)];
}

async function disarmConfig(config: string): Promise<string[]> {
  if (!statOf(config)) return [];
  if (!statOf(config)?.isFile()) return [setAside(config)];
  const input = readFileSync(bytes(config));
  const { status, stdout } = await gitAlone.run(["config", "--file", "-", "--no-includes", "--list", "-z"], { input });
  const settings = parseSettings(stdout);
  if (status === 0 && settings.every(isInert)) return [];
  setAside(config);
  writeFileSync(bytes(config), formatSettings(settings.filter(isInert)), { flag: "wx" });
  return [config];
}

/** `NAME::ADDRESS` runs a remote helper. */
function isInert([key, value]: Setting): boolean {
  return INERT_KEYS.some((pattern) => pattern.test(key)) && !value.includes("::");
}

function setAside(path: string): string {
  let free = `${path}.disarmed`;
  for (let number = 2; statOf(free); number++) free = `${path}.${number}.disarmed`;
  renameSync(bytes(path), bytes(free));
  return path;
}
