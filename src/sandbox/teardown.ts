import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { entryAt, namesIn } from "../base/files.ts";
import { containerExists, containerName } from "./docker/container.ts";
import { runEngineToEnd } from "./docker/engine.ts";
import { hasBeenConfined, privateGitDir, stateFolder, stateFolders, type TreePaths, workFolder } from "./paths.ts";
import { keptRefsOf } from "./repository/sync-state.ts";
import { hasUncollectedRuns } from "./runs.ts";
import { erase, ownerOf } from "./state-folder.ts";

export interface Teardown {
  /** `skipped` means that the engine did not answer. */
  container: "none" | "removed" | "skipped" | "failed";
  credentials: "none" | "deleted" | "failed";
  notes: string[];
}

/** A repository that is not there may be on a disk that is not mounted, so its agents' homes wait this long for it. */
const UNSEEN_REPOSITORY_MS = 90 * 86_400_000;

/**
 * Clears a tree's container, homes and private repository, and tells what really happened. It never throws. The caller
 * has collected its work and saved its homes. `movedTo` is where its admin folder lies, once it is unregistered.
 */
export async function tearDownIsolation(tree: TreePaths, movedTo = tree.adminDir): Promise<Teardown> {
  const teardown = await clearState(tree.adminDir);
  try {
    if (hasUncollectedRuns(movedTo)) {
      const keptAt = setAside({ ...tree, adminDir: movedTo });
      teardown.notes.push(
        `the work done in isolation could not be collected; its private repository is kept at ${keptAt}`,
      );
    } else {
      const kept = keptRefsOf(movedTo);
      if (kept) teardown.notes.push(`commits made beside the tree's branch are kept under ${kept}`);
    }
    await erase(workFolder(movedTo));
  } catch (error) {
    teardown.notes.push(`its private repository could not be cleared: ${messageOf(error)}`);
  }
  return teardown;
}

/** Clears the containers and credentials of trees that are gone: removed by hand, or while the engine was down. */
export async function sweepIsolation({ dryRun = false } = {}): Promise<(Teardown & { adminDir: string })[]> {
  const orphans = namesIn(stateFolders())
    .flatMap((name) => ownerOf(join(stateFolders(), name))?.adminDir ?? [])
    .filter((adminDir) => !hasBeenConfined(adminDir) && !mayComeBack(adminDir));
  const untouched: Teardown = { container: "none", credentials: "none", notes: [] };
  return Promise.all(
    orphans.map(async (adminDir) => ({ adminDir, ...(dryRun ? untouched : await clearState(adminDir)) })),
  );
}

function mayComeBack(adminDir: string): boolean {
  if (entryAt(dirname(dirname(adminDir)))) return false;
  // Every start and end of a confined program changes this folder.
  const lastUse = entryAt(join(stateFolder(adminDir), "entries")) ?? entryAt(stateFolder(adminDir));
  return Date.now() - (lastUse?.mtimeMs ?? 0) < UNSEEN_REPOSITORY_MS;
}

async function clearState(adminDir: string): Promise<Teardown> {
  const state = stateFolder(adminDir);
  const notes: string[] = [];
  const engine = ownerOf(state)?.engine;
  const container = engine ? await removeContainer(engine, containerName(adminDir), notes) : "none";
  if (!entryAt(state)) return { container, credentials: "none", notes };
  try {
    // While a container is left, so is the owner record, by which a later sweep finds it.
    const isLeft = container === "skipped" || container === "failed";
    for (const name of isLeft ? ["homes", "entries", "cache"] : [""]) await erase(join(state, name));
    return { container, credentials: "deleted", notes };
  } catch (error) {
    return { container, credentials: "failed", notes: [...notes, `delete ${state} yourself: ${messageOf(error)}`] };
  }
}

async function removeContainer(engine: string, name: string, notes: string[]): Promise<Teardown["container"]> {
  let outcome: Teardown["container"] = "skipped";
  try {
    if (!(await containerExists(engine, name))) return "none";
    outcome = "failed";
    await runEngineToEnd(engine, ["rm", "--force", "--volumes", name]);
    return "removed";
  } catch (error) {
    notes.push(`the container ${name} is left for \`rimz gc\`: ${messageOf(error)}`);
    return outcome;
  }
}

function setAside({ name, adminDir, commonDir }: TreePaths): string {
  const keptAt = join(commonDir, "rimz", "uncollected", `${name.replaceAll("/", "-")}-${Date.now()}`);
  mkdirSync(dirname(keptAt), { recursive: true });
  renameSync(privateGitDir(adminDir), keptAt);
  return keptAt;
}
