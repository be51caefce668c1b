// A tree's work as a patch: its commits, its edits and its new files, without what the target did meanwhile.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { listCheckouts } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { askGit, gitBytes, runGit } from "../../git/run.ts";
import { workOf } from "../gate/work.ts";
import { conditionOf, inTree, type Tree } from "../trees.ts";
import { openJudge, type Work } from "./judge.ts";

export interface TreeDiff {
  base: { ref: string | null; commit: string };
  /** The counts are null for a binary file. */
  files: { path: string; added: number | null; deleted: number | null }[];
  /** The patch, or the summary that `stat` asks for. */
  output: Buffer;
}

const PLAIN = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

interface DiffOptions {
  stat?: boolean;
  /** A commit to compare with, instead of the place where the tree forked from its target. */
  since?: string;
}

export async function diffTree(repo: Repository, tree: Tree, { stat, since }: DiffOptions = {}): Promise<TreeDiff> {
  const work = workOf(
    tree,
    (await listCheckouts(repo)).find(({ path }) => path === tree.path),
  );
  if (!work)
    throw new RimzError("NOT_FOUND", `the HEAD of \`${tree.name}\` names no commit`, "make a commit there first");
  const base = since ? { ref: null, commit: since } : await findBase(repo, work);

  const scratch = mkdtempSync(join(tmpdir(), "rimz-index-"));
  try {
    const diff =
      conditionOf(tree) === "missing"
        ? (...how: string[]) => gitBytes(repo.root, [...PLAIN, ...how, base.commit, work.head, "--"])
        : await filesDiffer(tree, join(scratch, "index"), base.commit);
    const [counts, output] = await Promise.all([
      diff("--numstat", "--no-renames", "-z"),
      diff(stat ? "--stat" : "--patch"),
    ]);
    return { base, files: counts.toString().split("\0").slice(0, -1).map(parseCounts), output };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Where the tree last took in its target. Once the target has merged the tree, only the marker still knows. */
async function findBase(repo: Repository, work: Work): Promise<TreeDiff["base"]> {
  const judge = await openJudge(repo);
  try {
    const [{ target, proof, empty }, targets] = await Promise.all([judge.landing(work), judge.targets(work)]);
    const tips = proof?.method === "ancestor" && !empty ? [] : targets.map(({ commit }) => commit);
    const fork = await askGit(repo.root, ["merge-base", work.head, work.baseCommit, ...tips]);
    return { ref: target, commit: fork ?? work.baseCommit };
  } finally {
    judge.close();
  }
}

/** Untracked files are announced to a copy of the index, so that the tree's own is never touched. */
async function filesDiffer(tree: Tree, index: string, base: string) {
  const { env, config } = inTree(tree);
  const options = {
    env: { ...env, GIT_INDEX_FILE: index },
    config: { ...config, "core.splitIndex": "false", "core.quotePath": "false" },
  };
  cpSync(join(tree.adminDir, "index"), index, { preserveTimestamps: true });
  // It complains of an inner repository with no commit, and adds the rest.
  await runGit(tree.path, ["add", "--intent-to-add", "--ignore-errors", "."], options);
  return (...how: string[]) => gitBytes(tree.path, [...PLAIN, ...how, base, "--"], options);
}

function parseCounts(line: string): TreeDiff["files"][number] {
  const [added, deleted, ...path] = line.split("\t");
  const count = (field?: string) => (field === "-" ? null : Number(field));
  return { path: path.join("\t"), added: count(added), deleted: count(deleted) };
}
