// Looks at the two repositories' files without starting git.
import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { digest } from "../../base/text.ts";
import { privateGitDir, type TreePaths } from "../paths.ts";

/** Changes whenever either side's HEAD, index or refs do. */
export function stampOf(tree: TreePaths): string {
  return `${realStampOf(tree)} ${privateStampOf(tree)}`;
}

/** Git changes a ref by renaming a file, which shows in its folder's times. */
export function realStampOf({ adminDir, commonDir }: TreePaths): string {
  const own = ["HEAD", "index", "reftable"].map((name) => join(adminDir, name));
  const shared = ["packed-refs", "reftable", "refs/heads", "refs/remotes", "refs/tags"].map((name) =>
    join(commonDir, name),
  );
  const nested = shared.flatMap(everythingIn).filter(({ entry }) => entry.isDirectory());
  return stampFiles([...own, ...shared, ...nested.map(({ path }) => path)]);
}

export function privateStampOf({ adminDir }: TreePaths): string {
  const folder = privateGitDir(adminDir);
  const files = ["HEAD", "index", "packed-refs", "logs/refs/stash"].map((name) => join(folder, name));
  return stampFiles([...files, ...everythingIn(join(folder, "refs")).map(({ path }) => path)]);
}

/** A link would have the host's git read, on the agent's behalf, what the agent cannot. */
export function requirePlainFiles({ adminDir }: TreePaths): void {
  const odd = everythingIn(privateGitDir(adminDir)).find(({ entry }) => !entry.isFile() && !entry.isDirectory());
  if (odd) throw new Error(`${odd.path} is neither a file nor a folder; delete it`);
}

/** Follows no link, and passes over what vanishes meanwhile. */
export function everythingIn(folder: string): { path: string; entry: Dirent }[] {
  try {
    if (!entryAt(folder)?.isDirectory()) return [];
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return [{ path, entry }, ...(entry.isDirectory() ? everythingIn(path) : [])];
    });
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw error;
  }
}

export function stampFiles(paths: string[]): string {
  const stamps = paths.map((path) => {
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    return `${path} ${stats?.ino} ${stats?.ctimeNs}`;
  });
  return digest(stamps.join("\n"));
}
