import { chmodSync, existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { RimzError } from "./errors.ts";

/** Where config and machine-wide state live. */
export function rimzHome(): string {
  return resolve(process.env.RIMZ_HOME || join(homedir(), ".rimz"));
}

/** Call it before writing there. It holds keys, prompts and logins, whoever made the folder. */
export function makeHomePrivate(): void {
  mkdirSync(rimzHome(), { recursive: true, mode: 0o700 });
  const { mode, uid } = statSync(rimzHome());
  if (mode & 0o077 && uid === process.getuid?.()) chmodSync(rimzHome(), mode & ~0o077);
}

/** A file that ships with rimz. Source and bundle both sit two folders below the package. */
export function shippedPath(...parts: string[]): string {
  return join(import.meta.dirname, "../..", ...parts);
}

/** The command line that starts one of rimz's own programs, built from `NAME.entry.ts`. */
export function ownProgram(name: string): [node: string, script: string] {
  const argv: [string, string] = [process.execPath, shippedPath("dist/js", `${name}.js`)];
  requireUnmoved(argv);
  return argv;
}

/** For a command line from `ownProgram`. A room outlives an upgrade of rimz or of Node, which may change their folders. */
export function requireUnmoved([node = "", script = ""]: readonly string[]): void {
  const gone =
    /\/dist\/js\/[\w-]+\.js$/.test(script) && [node, script].find((path) => isAbsolute(path) && !existsSync(path));
  if (!gone) return;
  throw new RimzError(
    "MISSING_DEPENDENCY",
    `${gone === node ? "Node" : "rimz"} has been moved or removed since it was started from ${dirname(gone)}`,
    "run the command again; for a room, `rimz server restart`",
  );
}

/** The environment for what must outlive a pane: closing one ends every process that carries its variables. */
export function outsideAnyPane(env = process.env): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith("RIMZ_"));
  return { ...Object.fromEntries(kept), RIMZ_HOME: rimzHome() };
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

/** A path for people to read, with `~` for their home. */
export function shortPath(path: string): string {
  return isInside(homedir(), path) ? `~${path.slice(homedir().length)}` : path;
}

/** PATH, less the entries through which a program in `folder` could be found from there. */
export function searchPathOutside(folder: string, searchPath = process.env.PATH ?? ""): string {
  const entries = searchPath.split(delimiter);
  return entries.filter((entry) => isAbsolute(entry) && !isInside(folder, resolve(entry))).join(delimiter);
}

/** Whether `path` is `folder` or lies below it. Both must be normalised. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
