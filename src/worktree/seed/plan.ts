// Works out what a new tree gets from the main checkout. It reads and warns, and changes nothing.
import { join, relative } from "node:path";
import { entryAt } from "../../base/files.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch, listCheckouts } from "../../git/queries.ts";
import { toRaw } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import type { Context } from "../tree/context.ts";
import { ignoreRules } from "../tree/excludes.ts";
import { treesFolder } from "../tree/folder.ts";
import { isStrangers, type Marker } from "../tree/marker.ts";
import { regenerableFolders } from "../tree/regenerable.ts";
import { ignoredHookFiles } from "./git-hooks.ts";
import { confinedPath, fromRoot, INCLUDE_FILE, LINK_FILE, readManifest } from "./manifest.ts";
import { selectFiles } from "./select.ts";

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
  const links = linkedPaths(context, source);
  // Husky's hooks start the checkout's own scripts, which in a pull request are other people's.
  const [copies, hooks] = await Promise.all([
    includedFiles(context, source, links),
    marker?.untrusted ? [] : ignoredHookFiles(source),
  ]);
  const isLinked = (path: string) => links.some((link) => `${path}/`.startsWith(`${link}/`));
  const listed = new Set(copies);
  return { source, links, copies, hooks: hooks.filter((path) => !listed.has(path) && !isLinked(path)) };
}

/** The main checkout. A bare repository has none, so the checkout of its default branch stands in. */
export async function seedSource(repo: Repository): Promise<string> {
  if (!repo.bare) return repo.root;
  const [head, checkouts] = await Promise.all([currentBranch(repo), listCheckouts(repo)]);
  return checkouts.find(({ branch }) => head && branch === head)?.path ?? repo.root;
}

/** What git does not track in the checkout that seeds come from. */
export async function untrackedIn(source: string, ...flags: string[]): Promise<string[]> {
  return (await CheckoutGit.at(source)?.fields(["ls-files", "--others", "-z", ...flags])) ?? [];
}

function linkedPaths({ reporter }: Context, source: string): string[] {
  return [...new Set(readManifest(source, LINK_FILE, reporter).map(fromRoot))].filter((path) => {
    if (confinedPath(source, path)) return true;
    const problem = entryAt(join(source, path)) ? "leads outside the repository" : "is not in the main checkout";
    reporter.warn(`${LINK_FILE}: \`${path}\` ${problem}; skipped`);
    return false;
  });
}

async function includedFiles({ repo, config, reporter }: Context, source: string, links: string[]): Promise<string[]> {
  const lines = readManifest(source, INCLUDE_FILE, reporter);
  if (lines.length === 0) return [];
  const warn = (problem: string) => reporter.warn(`${INCLUDE_FILE}: ${problem}`);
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
  const rules = await ignoreRules(git, paths.map(toRaw));
  const ignored = paths.filter((_, index) => rules[index]);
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
