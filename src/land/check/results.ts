// Results by content, each with its log, and the latest result for each tree.
import { join } from "node:path";
import * as v from "valibot";
import { deleteFile, entryAt, namesIn } from "../../base/files.ts";
import { mayBeAlive, thisProcess } from "../../base/processes.ts";
import { recordFormat } from "../../base/records.ts";
import { digest } from "../../base/text.ts";
import { refsAt } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import { type Context, statePath } from "../../worktree/tree/context.ts";
import { CommitId } from "../../worktree/tree/marker.ts";
import { type ListedTree, listTrees, type Tree } from "../../worktree/tree/trees.ts";
import { finalDestination, type Route } from "../route.ts";

/** `setup` is a digest of the settings that can make a check fail, and so mend one. */
const Result = v.object({ passed: v.boolean(), reason: v.string(), setup: v.optional(v.string()) });

export const resultFormat = recordFormat("check result", 1, Result);

const Latest = v.object({
  state: v.picklist(["passed", "failed", "conflict", "running"]),
  /** What was checked: the tree's commit, on that of a branch, by the command with this digest. */
  head: CommitId,
  destination: v.string(),
  onto: CommitId,
  command: v.string(),
  log: v.nullable(v.string()),
  /** The process that runs it, or ran it. */
  owner: v.object({ pid: v.number(), started: v.string() }),
});
type Latest = v.InferOutput<typeof Latest>;

export const latestFormat = recordFormat("latest check", 1, Latest);

/** What `list`, `why` and the sidebar show. It is `stale` once the tree, its destination or the command has changed. */
export type CheckStatus = Pick<Latest, "state" | "log"> & { stale: boolean };

const KEPT = { results: 200, bytes: 200_000_000 };

export const resultsFolder = (repo: Repository) => statePath(repo, "checks/results");
export const latestFolder = (repo: Repository) => statePath(repo, "checks/trees");
const latestPath = (repo: Repository, { marker }: Tree) => join(latestFolder(repo), `${digest(marker.id)}.json`);

export function recordLatest(
  { repo, config }: Context,
  route: Route,
  state: Latest["state"],
  log: string | null = null,
  onto = finalDestination(route).commit,
): void {
  const destination = finalDestination(route).ref;
  const command = digest(config.check.command ?? "");
  const latest = { state, head: route.head, destination, onto, command, log, owner: thisProcess() };
  latestFormat.write(latestPath(repo, route.tree), latest, { durable: false });
}

/** Null for a tree that has landed, or was never checked to the end. */
export async function checkStatuses(
  { repo, config }: Context,
  assessed: { tree: ListedTree; report: Pick<TreeReport, "state" | "head"> }[],
) {
  const records = assessed.map(({ tree, report }) =>
    tree.marker && report.state !== "landed" ? latestFormat.tryRead(latestPath(repo, tree)) : undefined,
  );
  const destinations = new Set(records.flatMap((latest) => latest?.destination ?? []));
  const tips = destinations.size > 0 ? await refsAt(repo, ...destinations) : undefined;
  return records.map((latest, index): CheckStatus | null => {
    if (!latest || (latest.state === "running" && !mayBeAlive(latest.owner))) return null;
    const { state, head, destination, onto, command, log } = latest;
    const isSame = head === assessed[index]?.report.head && onto === tips?.get(destination);
    return {
      state,
      stale: !isSame || command !== digest(config.check.command ?? ""),
      log: log && entryAt(log) ? log : null,
    };
  });
}

/** Keeps the latest checks on a branch current when that is renamed. */
export function renameCheckedDestination(repo: Repository, from: string, to: string): void {
  for (const path of namesIn(latestFolder(repo)).map((name) => join(latestFolder(repo), name))) {
    const latest = latestFormat.tryRead(path);
    if (latest?.destination === from) latestFormat.write(path, { ...latest, destination: to }, { durable: false });
  }
}

/** Deletes the oldest results beyond the limits. */
export function trimResults(repo: Repository): void {
  let [count, bytes] = [0, 0];
  for (const { paths, size } of storedResults(repo).sort((a, b) => b.time - a.time))
    if (++count > KEPT.results || (bytes += size) > KEPT.bytes) for (const path of paths) deleteFile(path);
}

/** Deletes every result but the latest of each tree. Returns the bytes that this frees. */
export function clearResults(repo: Repository, dryRun: boolean): number {
  const live = listTrees(repo).flatMap((tree) => (tree.marker ? latestPath(repo, tree) : []));
  const logs = live.map((path) => latestFormat.tryRead(path)?.log);
  const unwanted = storedResults(repo).filter(({ paths }) => !paths.some((path) => logs.includes(path)));
  const orphans = namesIn(latestFolder(repo))
    .map((name) => join(latestFolder(repo), name))
    .filter((path) => !live.includes(path));
  if (!dryRun) for (const path of [...orphans, ...unwanted.flatMap(({ paths }) => paths)]) deleteFile(path);
  return unwanted.reduce((sum, { size }) => sum + size, 0);
}

function storedResults(repo: Repository) {
  const results = new Map<string, { paths: string[]; size: number; time: number }>();
  for (const name of namesIn(resultsFolder(repo))) {
    const path = join(resultsFolder(repo), name);
    const { size = 0, mtimeMs = 0 } = entryAt(path) ?? {};
    const key = name.replace(/\..*/, "");
    const known = results.get(key) ?? { paths: [], size: 0, time: 0 };
    results.set(key, { paths: [...known.paths, path], size: known.size + size, time: Math.max(known.time, mtimeMs) });
  }
  return [...results.values()];
}
