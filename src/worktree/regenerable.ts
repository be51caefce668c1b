import { basename } from "node:path";
import picomatch from "picomatch";
import type { Config } from "../config/load.ts";

export type FolderTest = (relativePath: string) => boolean;

/** Tells the folders that a build or an install makes again. */
export function regenerableFolders(config: Config): FolderTest {
  const patterns = config.agents.worktree.regenerable.map((pattern) => pattern.replace(/\/$/, ""));
  const names = new Set(patterns.filter((pattern) => /^[\w.-]+$/.test(pattern)));
  const globs = patterns
    .filter((pattern) => !names.has(pattern))
    .map((glob) => (glob.includes("/") ? glob.replace(/^\//, "") : `**/${glob}`));
  const matchesGlob = picomatch(globs, { dot: true });
  return (path) => names.has(basename(path)) || matchesGlob(path);
}
