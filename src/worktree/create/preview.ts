// A dry run: the same decisions and refusals as the real thing, from the refs already here, with nothing changed.
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { lockOwner } from "../../base/lock.ts";
import { shellLine } from "../../base/text.ts";
import { chooseRemote, readBranches } from "../../git/branches.ts";
import { MARKER_FILE } from "../../git/trust.ts";
import { hookFor } from "../hooks.ts";
import { chooseName, draftTree, findOccupant, nameTaken, type Occupant, type TreeRequest } from "../register/plan.ts";
import { wantsPushGuard } from "../register/push-guard.ts";
import { addArguments } from "../register/register.ts";
import { copiedFiles, planSeeds } from "../seed/plan.ts";
import { previewFirstSync, previewSync } from "../sync/sync.ts";
import { type Context, LOCK_PATIENCE_MS, treeLockPath } from "../tree/context.ts";
import type { Marker } from "../tree/marker.ts";
import { requireIntact, type Tree, treeNamed } from "../tree/trees.ts";
import { needsConfirmation } from "./enter.ts";
import { requireAsRequested } from "./reuse.ts";

export interface Preview {
  action: "create" | "finish" | "reuse" | "enter-unmarked";
  name: string;
  path: string;
  branch: string | null;
  base: { ref: string; commit: string } | null;
  /** Shell commands, and `#` comments for what rimz does itself. */
  steps: string[];
  /** The tree that is already there, if any. */
  tree?: Tree;
}

/** `reuse` previews a launch; without it, `worktree new`. */
export async function previewTree(context: Context, request: TreeRequest, { reuse = false } = {}): Promise<Preview> {
  const named = await chooseName(context, request);
  const occupant = await occupantOnceMarked(context, named.name);
  if (!reuse && (occupant.kind === "ready" || occupant.kind === "unmarked")) throw nameTaken(occupant);
  if (occupant.kind === "ready" || occupant.kind === "unmarked") await requireAsRequested(context, occupant, request);

  if (occupant.kind === "unmarked") {
    if (!context.reporter.confirm) throw needsConfirmation(occupant.path);
    return {
      action: "enter-unmarked",
      name: named.name,
      path: occupant.path,
      branch: occupant.branch,
      base: null,
      steps: [],
    };
  }
  if (occupant.kind !== "nothing") {
    const { tree, kind } = occupant;
    const { name, path, marker } = tree;
    if (kind === "ready") requireIntact(tree);
    const base = { ref: marker.base_branch ?? marker.base_ref, commit: marker.base_ref };
    const installs = request.noSync ? [] : await previewSync(context, tree);
    const steps = kind === "ready" ? installs : await setupSteps(context, marker, installs);
    return { action: kind === "ready" ? "reuse" : "finish", name, path, branch: marker.branch, base, steps, tree };
  }

  const { path } = occupant;
  const { marker, start } = await draftTree(context, named, path, { ...request, dryRun: true });
  const fetches =
    !request.noFetch && (request.team || (request.base ?? context.config.agents.worktree.base) === "fresh");
  const remote = fetches && chooseRemote(await readBranches(context.repo), "trunk");
  const steps = [
    ...(remote ? [`# fetch the trunk from ${remote}`] : []),
    shellLine(["git", "-C", context.repo.root, ...addArguments(path, start)]),
    `# mark it with ${MARKER_FILE}, and give it a block of ports`,
    ...(request.carry ? ["# copy the main checkout's uncommitted work"] : []),
    ...(await setupSteps(context, marker, request.noSync ? [] : await previewFirstSync(context, marker, start.commit))),
  ];
  return {
    action: "create",
    name: marker.name,
    path,
    branch: start.branch,
    base: { ref: start.base.label, commit: start.base.commit },
    steps,
  };
}

/** A tree that is being made looks like somebody else's until it has its marker. A dry run takes no lock, so it waits. */
async function occupantOnceMarked(context: Context, name: string): Promise<Occupant> {
  const { repo } = context;
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; ; await delay(50)) {
    const wasKnown = treeNamed(repo, name) !== undefined;
    const found = findOccupant(context, name);
    const isStrange = await found.then(
      ({ kind }) => kind === "unmarked",
      () => true,
    );
    const isChanging = !wasKnown && (lockOwner(treeLockPath(repo, name)) ?? treeNamed(repo, name));
    if (!isStrange || !isChanging || Date.now() > deadline) return found;
  }
}

async function setupSteps(context: Context, marker: Marker, installs: string[]): Promise<string[]> {
  const { submodules } = context.config.agents.worktree;
  const hook = hookFor(context.config, "created", marker);
  const plan = await planSeeds(context, marker);
  const { source, links } = plan;
  const fromSource =
    (...command: string[]) =>
    (path: string) =>
      shellLine([...command, join(source, path), join(marker.worktree_path, path)]);
  return [
    submodules &&
      !marker.untrusted &&
      shellLine(["git", "-C", marker.worktree_path, "submodule", "update", "--init", "--recursive"]),
    ...links.map(fromSource("ln", "-s")),
    ...copiedFiles(plan).map(fromSource("cp", "-p")),
    wantsPushGuard(context, marker) && "# guard the generated branch name against pushes",
    ...installs,
    hook && shellLine(["sh", "-c", hook]),
  ].filter((step): step is string => Boolean(step));
}
