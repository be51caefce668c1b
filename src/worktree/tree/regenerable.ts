import { basename, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { globMatcher } from "../../base/glob.ts";
import type { Config } from "../../config/load.ts";
import { REGENERABLE } from "../../config/tables/worktree.ts";

export type FolderTest = (root: string, relativePath: string) => boolean;

const BUILDS_INTO_TARGET = ["Cargo.toml", "pom.xml", "build.sbt", "project.clj", "dbt_project.yml"];

/** People give these names to their own data too. Each needs one of these paths, from the folder, to show a tool's hand. */
const EVIDENCE = new Map([
  ["target", ["CACHEDIR.TAG", ...BUILDS_INTO_TARGET.map((manifest) => `../${manifest}`)]],
  ["venv", ["CACHEDIR.TAG", "pyvenv.cfg"]],
]);

/** Tells the folders that a build or an install makes again. */
export function regenerableFolders(config: Config): FolderTest {
  const patterns = config.agents.worktree.regenerable.map((pattern) => pattern.replace(/\/$/, ""));
  const names = new Set(patterns.filter((pattern) => /^[\w.-]+$/.test(pattern)));
  const globs = patterns
    .filter((pattern) => !names.has(pattern))
    .map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`));
  const matchesGlob = globMatcher(globs);
  // Whoever copied the default list to add to it has not chosen these names.
  const isChosen = !REGENERABLE.every((name) => names.has(name));

  return (root, path) => {
    if (matchesGlob(path)) return true;
    const evidence = isChosen ? undefined : EVIDENCE.get(basename(path));
    return names.has(basename(path)) && (evidence?.some((file) => entryAt(join(root, path, file))?.isFile()) ?? true);
  };
}
