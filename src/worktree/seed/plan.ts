// Works out what a new tree gets from the main checkout. It reads and warns, and changes nothing.
import { join, relative } from "node:path";
import { entryAt } from "../../base/files.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import type { Context, Reading } from "../tree/context.ts";
import { treesFolder } from "../tree/folder.ts";
import { isStrangers, type Marker } from "../tree/marker.ts";
import { regenerableFolders } from "../tree/regenerable.ts";
import { ignoredHookFiles } from "./git-hooks.ts";
import { confinedPath, entriesOf, fromRoot, INCLUDE_FILE, INCLUDE_FLAG, linesOf, LINK_FILE } from "./manifest.ts";
import { selectFiles } from "./select.ts";
import { ignoredAmong, readManifest, seedSource, untrackedIn } from "./source.ts";

export interface SeedPlan {
  /** The checkout that the paths below start from. */
  source: string;
  copies: string[];
  links: string[];
  /** The ignored files of git's hooks folder. They are copied too, but are no secret, and no receipt counts them. */
  hooks?: string[] | undefined;
}

export const copiedFiles = ({ copies, hooks = [] }: SeedPlan) => [...copies, ...hooks];

export async function planSeeds(context: Context, marker?: Marker): Promise<SeedPlan> {
  const source = await seedSource(context.repo);
  if (marker && isStrangers(marker)) return { source, links: [], copies: [] };
  const links = await linkedPaths(context, source);
  // Husky's hooks start the checkout's own scripts, which in a pull request are other people's.
  const [copies, hooks] = await Promise.all([
    includedFiles(context, source, links, marker?.include),
    marker?.untrusted ? [] : ignoredHookFiles(source),
  ]);
  const isLinked = (path: string) => links.some((link) => `${path}/`.startsWith(`${link}/`));
  const listed = new Set(copies);
  return { source, links, copies, hooks: hooks.filter((path) => !listed.has(path) && !isLinked(path)) };
}

/** The patterns of the files to copy. `include` stands in for the manifest. */
export async function includePatterns({ repo, reporter }: Reading, source: string, include: string[] | undefined) {
  if (include) return entriesOf(include, INCLUDE_FLAG, reporter);
  return entriesOf(linesOf(await readManifest(repo, source, INCLUDE_FILE)), INCLUDE_FILE, reporter);
}

async function linkedPaths({ repo, reporter }: Context, source: string): Promise<string[]> {
  const entries = entriesOf(linesOf(await readManifest(repo, source, LINK_FILE)), LINK_FILE, reporter);
  return [...new Set(entries.map(fromRoot))].filter((path) => {
    if (confinedPath(source, path)) return true;
    const problem = entryAt(join(source, path)) ? "leads outside the repository" : "is not in the main checkout";
    reporter.warn(`${LINK_FILE}: \`${path}\` ${problem}; skipped`);
    return false;
  });
}

async function includedFiles(context: Context, source: string, links: string[], include?: string[]): Promise<string[]> {
  const { repo, config, reporter } = context;
  const lines = await includePatterns(context, source, include);
  if (lines.length === 0) return [];
  const warn = (problem: string) => reporter.warn(`${include ? INCLUDE_FLAG : INCLUDE_FILE}: ${problem}`);
  const syntax = config.agents.worktree["include-syntax"];
  const { files, idle, unreadable, clones } = selectFiles(lines, syntax, {
    source,
    untracked: await untrackedIn(source, "--directory"),
    skipped: new Set([...links, relative(source, treesFolder(repo, config))]),
    isRegenerable: regenerableFolders(config),
  });
  for (const line of idle) warn(`\`${line}\` matches no untracked file in ${source}; skipped`);
  for (const folder of unreadable) warn(`the folder \`${folder}\` cannot be read; skipped`);
  for (const folder of clones)
    warn(`\`${folder}\` is a repository of its own; skipped. To share it, list it in ${LINK_FILE}`);

  const paths = [...files.keys()];
  const git = CheckoutGit.at(source);
  if (syntax === "glob" || !git) return paths;
  const ignored = await ignoredAmong(repo, git, paths);
  const settled = new Set(ignored.flatMap((path) => files.get(path) ?? []));
  for (const [path, asking] of files) {
    for (const line of asking.filter((line) => !line.startsWith("!") && !settled.has(line))) {
      settled.add(line);
      warn(
        `\`${line}\` selects only files that git does not ignore, such as ${path}; add them to .gitignore to copy them`,
      );
    }
  }
  return ignored;
}
