// What a sandbox sees of the host, beyond its tree.
import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { ensureText, entriesIn, entryAt, findProgram } from "../../base/files.ts";
import { expandHome, isInside, rimzHome } from "../../base/paths.ts";
import type { ConfinedCommand } from "../confine.ts";
import { blank, type Mount, readable } from "../mounts.ts";
import { stateFolder } from "../paths.ts";
import { gitConfigCovers, privateEntriesIn } from "../secrets/system-files.ts";
import { secretsIn } from "../secrets/tool-folders.ts";

/** A link that is made inside, and so leads only to what is shown there. */
export type SandboxMount = Mount | { access: "link"; source: string; target: string };

/** Only these are shown, since a socket in a read-only folder such as /run still takes connections. */
const STANDARD = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys"];
export const SYSTEM = [...STANDARD, "/nix/store", "/run/current-system", "/home/linuxbrew"];
/** The parts of those in which people keep projects. */
const SYSTEM_PROJECT = /^\/(opt|usr\/src|usr\/local\/src)\/[^/]+/;

/** Each mount slows bubblewrap's start, by more the more there are. */
const MOST_SINGLE_MOUNTS = 150;

/** Hides the user's folders wherever they are, then shows the tools that are installed in them. */
export async function hostMounts(command: ConfinedCommand): Promise<SandboxMount[]> {
  const { tree, isolation } = command;
  const emptyFile = join(stateFolder(tree.adminDir), "covers", "empty");
  ensureText(emptyFile, "");
  const covers = await gitConfigCovers(tree, dirname(emptyFile));
  const personal = [homedir(), rimzHome(), tree.root, tree.commonDir, dirname(tree.path)].filter(existsSync);
  const hidden = personal
    .flatMap((folder) => [resolve(folder), realpathSync(folder)])
    .filter((folder) => !["/tmp", ...SYSTEM].some((needed) => isInside(folder, needed)));
  const isSystem = (path: string) => isInAny(SYSTEM, path) && !isInAny(hidden, path);
  const isTooWide = (realPath: string) => ["/tmp", ...hidden].some((folder) => isInside(realPath, folder));
  const isMissing = (path: string) => !isSystem(path) && !isInside(tree.path, path);

  const asked = isolation.settings["read-only"].map((path) => resolve(expandHome(path))).filter(existsSync);
  const resolver = ["/etc/resolv.conf"].filter(existsSync).map((path) => realpathSync(path));
  const wholes = [...asked, ...resolver].filter(isMissing);
  const tools = toolPaths(command).filter((path) => !asked.some((it) => isInside(it, path) && !hidden.includes(it)));
  const personalTools = tools.filter((path) => isMissing(path) && !isTooWide(realpathSync.native(path)));
  const systemProjects = tools.filter(isSystem).flatMap((path) => SYSTEM_PROJECT.exec(realpathSync(path))?.[0] ?? []);

  const systemSecrets = [
    ...(await secretsInAll(systemProjects)),
    ...(process.getuid?.() === 0 ? privateEntriesIn("/etc") : []),
  ].filter(isSystem);
  const secrets = [...new Set([...(await secretsInAll(personalTools)), ...systemSecrets])].filter(
    (path) => !asked.includes(path) && !tools.includes(path),
  );

  // What lies in a shown folder comes with it, and may be a link that nothing can be mounted on.
  const shown = [...new Set([...personalTools, ...wholes])];
  const comesWith = (folder: string, path: string) =>
    folder !== path &&
    isInside(folder, path) &&
    !hidden.includes(folder) &&
    !secrets.some((secret) => isInside(folder, secret) && isInside(secret, path));
  const separate = shown.filter((path) => !shown.some((folder) => comesWith(folder, path)));
  const rebuilt = separate.filter((path) => isWorthRebuilding(path, secrets));
  const neededInSecrets = [...asked, ...tools].filter((path) => isSystem(path) && isInAny(secrets, path));
  return [
    ...hidden.map(blank),
    ...separate.flatMap((path) => (rebuilt.includes(path) ? rebuild(path, secrets) : [readable(path)])),
    ...secrets.filter((path) => !rebuilt.includes(dirname(path))).flatMap((path) => cover(path, emptyFile)),
    ...neededInSecrets.map((path) => readable(path)),
    ...covers.filter(({ target }) => (isSystem(target) || isInAny(personalTools, target)) && !isInAny(secrets, target)),
  ];
}

const secretsInAll = async (folders: string[]) => (await Promise.all([...new Set(folders)].map(secretsIn))).flat();

const isInAny = (folders: string[], path: string) => folders.some((folder) => isInside(folder, path));

/** Resolved, so that the folder that is checked is the one that is mounted, even with `..` after a link. */
function toolPaths({ tree, argv: [program = ""] }: ConfinedCommand): string[] {
  const searched = [dirname(process.execPath), ...(process.env.PATH ?? "").split(delimiter)];
  const programs = [program, process.env.SHELL ?? ""].flatMap((name) =>
    name.includes("/") && (!isAbsolute(name) || isInside(tree.path, name)) ? [] : (findProgram(name) ?? []),
  );
  const paths = [...searched.flatMap(withLibraries), ...programs.flatMap(installationOf)];
  return [...new Set(paths.map((path) => resolve(path)))].filter(existsSync);
}

/** Not `share`: `~/.local/share` holds keyrings and logins. */
function withLibraries(folder: string): string[] {
  const beside = basename(folder) === "bin" ? ["lib", "libexec", "include", "pyvenv.cfg"] : [];
  return [folder, ...beside.map((name) => join(dirname(folder), name))];
}

function installationOf(program: string): string[] {
  const real = realpathSync(program);
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  return [program, packages ?? real, ...withLibraries(dirname(real)).slice(1)];
}

function isWorthRebuilding(folder: string, secrets: string[]): boolean {
  return secrets.some((path) => dirname(path) === folder) && entriesIn(folder).length <= MOST_SINGLE_MOUNTS;
}

/** Shows a folder entry by entry. A cover would miss a secret that comes later, and falls off one that an editor saves. */
function rebuild(folder: string, secrets: string[]): SandboxMount[] {
  const entries = entriesIn(folder).flatMap((entry): SandboxMount[] => {
    const path = join(folder, entry.name);
    if (secrets.includes(path)) return [];
    return [entry.isSymbolicLink() ? { access: "link", source: readlinkSync(path), target: path } : readable(path)];
  });
  return [blank(folder), ...entries];
}

/** A link needs none: what it leads to is either not there, or judged by itself. */
function cover(path: string, emptyFile: string): Mount[] {
  const entry = entryAt(path);
  if (!entry || entry.isSymbolicLink()) return [];
  return [entry.isDirectory() ? blank(path) : readable(emptyFile, path)];
}
