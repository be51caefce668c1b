// Copies files and links into a tree. A copied link leads to the tree's own file, never back to the main checkout's.
import {
  constants,
  copyFileSync,
  existsSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { confinedPath, isConfinedTo } from "./manifest.ts";

/** Returns why it could not be done, if it could not. */
type Step = (source: string, root: string, path: string) => string | undefined;

export const isLinkAt = (root: string, path: string) => entryAt(join(root, path))?.isSymbolicLink() ?? false;

/** Returns the paths that it could copy. */
export function copyAll(source: string, root: string, paths: string[], skip: (path: string, problem: string) => void) {
  function succeeds(step: Step, path: string): boolean {
    let problem;
    try {
      problem = step(source, root, path);
    } catch (error) {
      if (!hasCode(error, "EACCES", "EPERM", "ENOENT")) throw error;
      problem = `cannot be read (${messageOf(error)})`;
    }
    if (problem) skip(path, problem);
    return !problem;
  }
  const copied = paths.filter((path) => succeeds(isLinkAt(source, path) ? copyLink : copyFile, path));
  return copied.filter((path) => succeeds(replaceDanglingLink, path));
}

/** What the link at `path` holds in a tree. Undefined if it leads out of `source`, or into a git directory. */
export function targetInTree(source: string, path: string): string | undefined {
  const link = join(source, path);
  const named = resolve(dirname(link), readlinkSync(link));
  const real = existsSync(link) ? realpathSync(link) : named;
  if (!isConfinedTo(source, real)) return undefined;
  return relative(dirname(link), isConfinedTo(source, named) ? named : real) || ".";
}

const copyFile: Step = (source, root, path) => {
  if (!statSync(join(source, path)).isFile()) return "is not a regular file";
  copyFileSync(join(source, path), join(root, path), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  return undefined;
};

const copyLink: Step = (source, root, path) => {
  const target = targetInTree(source, path);
  if (!target) return "is a link that leads outside the repository";
  symlinkSync(target, join(root, path));
  return undefined;
};

/** A link to a file that the tree did not get becomes a copy of that file. */
const replaceDanglingLink: Step = (source, root, path) => {
  const real = !existsSync(join(root, path)) && confinedPath(source, path);
  if (!real || !entryAt(real)?.isFile()) return undefined;
  rmSync(join(root, path));
  return copyFile(source, root, path);
};
