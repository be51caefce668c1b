// A tree's work as a patch: its commits, its edits and its new files, without what the target did meanwhile.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { scratchFolder } from "../../base/files.ts";
import { listCheckouts, mergeBase } from "../../git/queries.ts";
import { fromBytes, rawEntryAt, type RawPath, toBytes } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import { conditionOf, type ListedTree, type Tree } from "../tree/trees.ts";
import { openJudge, type Work } from "./judge.ts";
import { workOf } from "./targets.ts";

export interface TreeDiff {
  base: { ref: string | null; commit: string };
  /** The counts are null for a binary file. */
  files: { path: string; added: number | null; deleted: number | null }[];
  /** The patch, or the summary that `stat` asks for. */
  output: Buffer;
}

const PLAIN = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

/** To say more of an inner repository, git would run there, under config that a confined agent may have written. */
const OUTSIDE_ONLY = ["--ignore-submodules=dirty", "--submodule=short"];

const COUNTS = ["--numstat", "--no-renames", "-z"];

export interface DiffOptions {
  stat?: boolean;
  /** A commit to compare with, instead of the place where the tree forked from its target. */
  since?: string;
  /** Pathspecs, from the top of the tree. */
  paths?: string[] | undefined;
}

export async function diffTree(repo: Repository, tree: Tree, { since, ...shown }: DiffOptions = {}): Promise<TreeDiff> {
  const work = await requireWork(repo, tree);
  const base = since ? { ref: null, commit: since } : await findBase(repo, work);

  if (conditionOf(tree) === "missing") return { ...(await diffCommits(repo, base.commit, work.head, shown)), base };

  using scratch = scratchFolder();
  const git = await announceNewFiles(tree, join(scratch.path, "index"));
  return { base, ...(await runDiff(git, [base.commit], shown)) };
}

export async function diffCommits(
  repo: Repository,
  base: string,
  head: string,
  shown: Omit<DiffOptions, "since"> = {},
): Promise<TreeDiff> {
  return { base: { ref: null, commit: base }, ...(await runDiff(repo.git, [base, head], shown)) };
}

/** The counts alone, from `base` to a commit or to a tree's files. */
export async function countChanges(
  repo: Repository,
  base: string,
  to: string | ListedTree,
): Promise<TreeDiff["files"]> {
  using scratch = typeof to === "string" ? undefined : scratchFolder();
  const git = typeof to === "string" || !scratch ? repo.git : await announceNewFiles(to, join(scratch.path, "index"));
  const commits = typeof to === "string" ? [base, to] : [base];
  return (await git.fields([...PLAIN, ...OUTSIDE_ONLY, ...COUNTS, ...commits, "--"])).map(parseCounts);
}

export async function runDiff(git: Git, commits: string[], { stat, paths = [] }: DiffOptions) {
  const options = { config: { "core.quotePath": "false" } };
  const diff = (...how: string[]) =>
    git.bytes([...PLAIN, ...OUTSIDE_ONLY, ...how, ...commits, "--", ...paths], options);
  const [counts, output] = await Promise.all([diff(...COUNTS), diff(stat ? "--stat" : "--patch")]);
  return { files: counts.toString().split("\0").slice(0, -1).map(parseCounts), output };
}

/** What all of a tree's work is measured from. */
export async function baseOf(repo: Repository, tree: Tree): Promise<TreeDiff["base"]> {
  return findBase(repo, await requireWork(repo, tree));
}

async function requireWork(repo: Repository, tree: Tree): Promise<Work> {
  const checkout = (await listCheckouts(repo)).find(({ path }) => path === tree.path);
  const work = workOf(tree, checkout);
  if (work) return work;
  throw new RimzError("NOT_FOUND", `the HEAD of \`${tree.name}\` names no commit`, "make a commit there first");
}

/** Where the tree last took in its target. Once the target has merged the tree, only the marker still knows. */
async function findBase(repo: Repository, work: Work): Promise<TreeDiff["base"]> {
  using judge = await openJudge(repo);
  const [{ target, proof, empty }, targets] = await Promise.all([judge.landing(work), judge.targets(work)]);
  const tips = proof?.method === "ancestor" && !empty ? [] : targets.map(({ commit }) => commit);
  const fork = await mergeBase(repo, work.head, work.baseCommit, ...tips);
  return { ref: target, commit: fork ?? work.baseCommit };
}

/** Untracked files are announced to a copy of the index, so that the tree's own is never touched. */
async function announceNewFiles(tree: ListedTree, index: string): Promise<Git> {
  const git = tree.git.with({ env: { GIT_INDEX_FILE: index }, config: { "core.splitIndex": "false" } });
  cpSync(join(tree.adminDir, "index"), index, { preserveTimestamps: true });
  // `git add` would look inside submodules. An inner repository is listed with a trailing slash, and left out.
  const others = fromBytes(await git.bytes(["ls-files", "--others", "--exclude-standard", "-z"]));
  const empty = await git.text(["hash-object", "-w", "--stdin"], { input: "" });
  const modeOf = (path: RawPath) => (rawEntryAt(tree.path, path)?.isSymbolicLink() ? "120000" : "100644");
  const entries = others.filter((path) => !path.endsWith("/")).map((path) => `${modeOf(path)} ${empty}\t${path}`);
  await git.text(["update-index", "--add", "--replace", "-z", "--index-info"], { input: toBytes(entries) });
  return git;
}

function parseCounts(line: string): TreeDiff["files"][number] {
  const [added, deleted, ...path] = line.split("\t");
  const count = (field?: string) => (field === "-" ? null : Number(field));
  return { path: path.join("\t"), added: count(added), deleted: count(deleted) };
}
