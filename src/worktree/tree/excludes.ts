// Git has one `info/exclude` for all of a repository's checkouts. Each tree records the patterns that it needs, and
// rimz's block in that file is made from those records, so a line goes with the last tree that needs it.
import { mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { entryAt, readText, replaceFile } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { CheckoutGit } from "../../git/checkout.ts";
import { gitFailure } from "../../git/failure.ts";
import { fromBytes, type RawPath, toBytes, toText } from "../../git/raw-paths.ts";
import { adminDirsOf, type Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import { withRepositoryLock } from "./context.ts";

const EXCLUDES_FILE = "rimz-excludes.json";
const BEGIN = "# rimz: for its worktrees. It rewrites the lines from here to the end mark.";
const END = "# rimz: end";

const Patterns = v.array(v.string());
const Excludes = v.object({ seeds: Patterns, scratch: Patterns });
type Excludes = v.InferOutput<typeof Excludes>;

export const excludesFormat = recordFormat("exclude record", 1, Excludes);

type Owner = { adminDir: string };

const excludeFile = ({ commonDir }: Pick<Repository, "commonDir">) => join(commonDir, "info/exclude");

/** The pattern for exactly this path from the root. */
export const patternFor = (path: string) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;

export async function excludeForTree(repo: Repository, tree: Owner, purpose: keyof Excludes, patterns: string[]) {
  if (patterns.length === 0) return;
  await withRepositoryLock(repo, () => {
    const own = excludesOf(tree);
    write(tree, { ...own, [purpose]: [...new Set([...own[purpose], ...patterns])] });
    rewriteBlock(repo);
  });
}

export const hasScratchExcludes = (tree: Owner) => excludesOf(tree).scratch.length > 0;

/** For a slot, whose next user is not of the team. */
export async function dropScratchExcludes(repo: Repository, tree: Owner): Promise<void> {
  const own = excludesOf(tree);
  if (own.scratch.length === 0) return;
  write(tree, { ...own, scratch: [] });
  await refreshExcludes(repo);
}

/** Call it when a tree has gone. With no block there is nothing to take out, which spares reading every tree's record. */
export async function trimExcludes(repo: Repository): Promise<void> {
  if (readText(excludeFile(repo))?.includes(BEGIN)) await refreshExcludes(repo);
}

/** Call it when a tree has come. */
export async function refreshExcludes(repo: Repository): Promise<void> {
  if (wantedText(repo) !== undefined) await withRepositoryLock(repo, () => rewriteBlock(repo));
}

/** Adds a line that stays, outside the block. */
export function excludeForGood(repo: Repository, pattern: string): Promise<void> {
  return withRepositoryLock(repo, () => {
    const text = readText(excludeFile(repo)) ?? "";
    if (!text.split(/\r?\n/).includes(pattern)) save(repo, `${text.replace(/[^\n]$/, "$&\n")}${pattern}\n`);
  });
}

/** Those of a tree's ignored entries that git ignores only for the sake of another tree. */
export async function hiddenForOtherTrees(git: CheckoutGit, ignored: RawPath[]): Promise<RawPath[]> {
  if (basename(dirname(git.adminDir)) !== "worktrees") return [];
  const file = excludeFile({ commonDir: join(git.adminDir, "../..") });
  const own = new Set(patternsOf(git));
  const { block, firstLine } = partsOf(readText(file) ?? "");
  if (ignored.length === 0 || block.every((pattern) => own.has(pattern))) return [];
  const rules = await ignoreRules(git, ignored);
  return ignored.filter((_, index) => {
    const { source, line, pattern = "" } = rules[index] ?? {};
    const isInBlock = Number(line) > firstLine && Number(line) <= firstLine + block.length;
    return source?.endsWith("info/exclude") && isInBlock && !own.has(toText(pattern));
  });
}

/** For each path, the rule by which git ignores it, if there is one. The paths need not exist. */
export async function ignoreRules(git: Git, paths: RawPath[]) {
  if (paths.length === 0) return [];
  const args = ["check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"];
  // Git would read a leading colon as magic.
  const output = await git.run(args, { input: toBytes(paths.map((path) => `./${path}`)) });
  if (output.status > 1) throw gitFailure(args, output);
  const fields = fromBytes(output.stdout);
  return paths.map((_, index) => {
    const [source = "", line = "", pattern = ""] = fields.slice(index * 4, index * 4 + 3);
    return pattern === "" || pattern.startsWith("!") ? undefined : { source, line, pattern };
  });
}

function excludesOf({ adminDir }: Owner): Excludes {
  // Without its record a tree's files show as untracked, which keeps the tree.
  const path = join(adminDir, EXCLUDES_FILE);
  // Most trees have none, and looking first spares an exception for each of them.
  return (entryAt(path) && excludesFormat.tryRead(path)) ?? { seeds: [], scratch: [] };
}

function patternsOf(tree: Owner): string[] {
  const { seeds, scratch } = excludesOf(tree);
  return [...seeds, ...scratch];
}

function write({ adminDir }: Owner, excludes: Excludes): void {
  excludesFormat.write(join(adminDir, EXCLUDES_FILE), excludes, { durable: false });
}

/** Without its end mark, the block cannot be told from the user's lines, and all of it is left as theirs. */
function partsOf(text: string): { block: string[]; firstLine: number; rest: string } {
  const lines = text.split(/(?<=\n)/);
  const bare = lines.map((line) => line.replace(/\r?\n$/, ""));
  const end = bare.indexOf(END);
  const begin = end < 0 ? -1 : bare.lastIndexOf(BEGIN, end);
  if (begin < 0) return { block: [], firstLine: 0, rest: text };
  return {
    block: bare.slice(begin + 1, end),
    firstLine: begin + 1,
    rest: lines.toSpliced(begin, end - begin + 1).join(""),
  };
}

/** Undefined if the file is as it should be. The block comes first, since the later of two rules wins. */
function wantedText(repo: Repository): string | undefined {
  const text = readText(excludeFile(repo)) ?? "";
  const patterns = [...new Set(adminDirsOf(repo).flatMap((adminDir) => patternsOf({ adminDir })))];
  const wanted = (patterns.length > 0 ? [BEGIN, ...patterns, END, ""].join("\n") : "") + partsOf(text).rest;
  return wanted === text ? undefined : wanted;
}

function rewriteBlock(repo: Repository): void {
  const text = wantedText(repo);
  if (text !== undefined) save(repo, text);
}

function save(repo: Repository, text: string): void {
  const file = excludeFile(repo);
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(entryAt(file) ? realpathSync(file) : file, text, { mode: 0o666 });
}
