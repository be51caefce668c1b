import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statfsSync,
  type Dirent,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { hasCode } from "./errors.ts";

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

/** A UTF-8 file without its byte-order mark, or undefined if there is none. */
export function readText(path: string): string | undefined {
  return unlessAbsent(() => new TextDecoder().decode(readFileSync(path)));
}

/** Replaces a file in one step. The write-file-atomic package would keep a write cut short by a full disk. */
export function replaceFile(path: string, text: string | Buffer, { mode = 0o600, flush = true } = {}): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode, flush });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Leaves alone a file that says this already. Rewriting it would show readers an empty file, and make ext4 flush it. */
export function ensureText(path: string, text: string, options?: { mode: number }): void {
  if (unlessAbsent(() => readFileSync(path, "utf8")) === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, options);
}

/** The names in a folder; none if there is no such folder. */
export function namesIn(folder: string): string[] {
  return unlessAbsent(() => readdirSync(folder)) ?? [];
}

/** None if it cannot be listed. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** What stands at `path` itself, never what a link there points to. */
export function entryAt(path: string): Stats | undefined {
  return unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function deleteFile(path: string | Buffer): void {
  unlessAbsent(() => unlinkSync(path));
}

/** True if the folder is gone. */
export function deleteIfEmpty(folder: string | Buffer): boolean {
  try {
    unlessAbsent(() => rmdirSync(folder));
    return true;
  } catch (error) {
    if (hasCode(error, "ENOTEMPTY", "EEXIST")) return false;
    throw error;
  }
}

/** An empty, private folder, which goes when the `using` that holds it ends. */
export function scratchFolder(prefix = join(tmpdir(), "rimz-")): Disposable & { path: string } {
  const path = mkdtempSync(prefix);
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** A descriptor for `using`. A file that it makes is owner-only. */
export function openFile(path: string, flags: string | number): Disposable & { fd: number } {
  const fd = openSync(path, flags, 0o600);
  return { fd, [Symbol.dispose]: () => closeSync(fd) };
}

/** Whether the disk that holds `path` has less than this left for the user. */
export function isNearlyFull(path: string, bytes = 2 ** 20): boolean {
  const { bavail, bsize, blocks } = statfsSync(path);
  // Some virtual file systems report no size at all.
  return blocks > 0 && bavail * bsize < bytes;
}

/** The executable that a shell would run for `name`. Not the which package, which takes an empty entry for the current folder. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ""): string | undefined {
  const folders = name.includes("/") ? ["."] : searchPath.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
