// Works out what a new tree gets from the main checkout. It reads and warns, and changes nothing.
import { realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { entryAt } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch, listCheckouts } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import type { Context } from "../tree/context.ts";
import { treesFolder } from "../tree/folder.ts";
import { isStrangers, type Marker } from "../tree/marker.ts";
import { regenerableFolders } from "../tree/regenerable.ts";
import { fromRoot, INCLUDE_FILE, LINK_FILE, readManifest } from "./manifest.ts";
import type { Search } from "./select.ts";

export interface SeedPlan {
  /** The checkout that the paths below start from. */
  source: string;
  copies: string[];
  links: string[];
}

/** A warning is not worth a walk through a huge ignored folder. */
const ADVICE_BUDGET = 20_000;

export async function planSeeds(context: Context, marker?: Marker): Promise<SeedPlan> {
  const source = await seedSource(context.repo);
  if (marker && isStrangers(marker)) return { source, links: [], copies: [] };
  const links = linkedFolders(context, source);
  return { source, links, copies: await includedFiles(context, source, links) };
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

/** Where `path` really is, if that is inside `source` and outside its git directory. */
export function confinedPath(source: string, path: string): string | undefined {
  try {
    const real = realpathSync(join(source, path));
    return real !== source && isInside(source, real) && !relative(source, real).split("/").includes(".git")
      ? real
      : undefined;
  } catch {
    return undefined;
  }
}

function linkedFolders({ reporter }: Context, source: string): string[] {
  return [...new Set(readManifest(source, LINK_FILE, reporter).map(fromRoot))].filter((path) => {
    const real = confinedPath(source, path);
    if (real && statSync(real).isDirectory()) return true;
    const problem = real
      ? `is not a folder; list it in ${INCLUDE_FILE} to copy it`
      : entryAt(join(source, path))
        ? "leads outside the repository"
        : "is not in the main checkout";
    reporter.warn(`${LINK_FILE}: \`${path}\` ${problem}; skipped`);
    return false;
  });
}

async function includedFiles({ repo, config, reporter }: Context, source: string, links: string[]): Promise<string[]> {
  const lines = readManifest(source, INCLUDE_FILE, reporter);
  if (lines.length === 0) return [];
  const { selectFiles } = await import("./select.ts");
  const syntax = config.agents.worktree["include-syntax"];
  const search: Search = {
    source,
    untracked: await untrackedIn(source, "--directory"),
    skipped: new Set([...links, relative(source, treesFolder(repo, config))]),
    isRegenerable: regenerableFolders(config),
  };

  const { files, idle, unreadable } = selectFiles(lines, syntax, search);
  for (const line of idle)
    reporter.warn(`${INCLUDE_FILE}: \`${line}\` matches no untracked file in ${source}; skipped`);
  for (const folder of unreadable) reporter.warn(`${INCLUDE_FILE}: the folder \`${folder}\` cannot be read; skipped`);

  const byGitignore =
    syntax === "glob" ? selectFiles(lines, "gitignore", { ...search, budget: ADVICE_BUDGET }).files : [];
  // Only a line without a slash means more under those rules. One taken out by a negation was left on purpose.
  const missed = [...byGitignore].filter(([path, line]) => !files.has(path) && !selectsFromRoot(line, path));
  const [[path, line] = []] = missed;
  if (path) {
    const more = missed.length > 1 ? ` and ${plural(missed.length - 1, "more file")}` : "";
    const fix = `write \`**/${line}\` to copy at any depth, \`/${line}\` to mean the root, or run \`rimz config set agents.worktree.include-syntax gitignore\``;
    reporter.warn(`${INCLUDE_FILE}: \`${line}\` matches from the root only, so ${path}${more} was not copied; ${fix}`);
  }
  return [...files.keys()];

  function selectsFromRoot(line: string, path: string): boolean {
    return selectFiles([line], "glob", { ...search, untracked: [path] }).files.size > 0;
  }
}
