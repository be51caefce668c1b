// Decides what a request for a tree comes to, and refuses what cannot be done. It makes nothing.
import { randomUUID } from "node:crypto";
import { RimzError } from "../../base/errors.ts";
import { entryAt, namesIn } from "../../base/files.ts";
import { shellLine } from "../../base/text.ts";
import { readBranches } from "../../git/branches.ts";
import { listCheckouts } from "../../git/queries.ts";
import { readRemotes, remoteRef, splitRemote } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import type { IsolationChoice } from "../../sandbox/choice.ts";
import type { Context } from "../tree/context.ts";
import { treePath } from "../tree/folder.ts";
import type { Marker } from "../tree/marker.ts";
import { answersTo, checkName, dashed, generateName, nameForBranch } from "../tree/names.ts";
import { conditionOf, readable, type Tree, treeNamed } from "../tree/trees.ts";
import { clashingBranch, findStart, type Start, type StartRequest } from "./start.ts";

/** How a tree or a slot is filled, where that differs from the settings. */
export interface SetupRequest {
  /** Lines to use in place of .worktreeinclude. */
  include?: string[] | undefined;
  noSync?: boolean | undefined;
}

export interface TreeRequest extends StartRequest, SetupRequest {
  /** Copies the main checkout's uncommitted work into a new tree. */
  carry?: boolean | undefined;
  /** Left out, it comes from `checkout` or is generated. */
  name?: string | undefined;
  /** How the launch will be confined, if it will. */
  isolation?: IsolationChoice | undefined;
  /** Makes it a scratch checkout, for code of this trust. */
  scratch?: Pick<Marker, "untrusted" | "vouched">;
  /** How long to wait for another rimz that is working on this name. */
  waitMs?: number;
  /** Replaces `base`, `branch` and `checkout`. It is called only when a new tree is really needed. */
  findStart?: (name: string) => Promise<Start>;
}

export interface Named {
  name: string;
  generated: boolean;
}

/** What stands under a name. */
export type Occupant =
  | { kind: "nothing"; path: string }
  | { kind: "ready"; tree: Tree }
  | { kind: "unfinished"; tree: Tree }
  | { kind: "unmarked"; path: string; branch: string | null };

/** The name that a request gives its tree, outright or by way of `checkout`. */
export async function givenName(repo: Repository, { name, checkout }: TreeRequest): Promise<string | undefined> {
  const given = name ?? (checkout && nameForBranch(splitRemote(await readRemotes(repo), checkout).branch));
  if (given !== undefined) checkName(given);
  return given;
}

export async function chooseName({ repo, config }: Context, request: TreeRequest): Promise<Named> {
  const given = await givenName(repo, request);
  if (given !== undefined) return { name: given, generated: false };
  const branches = await readBranches(repo);
  for (let attempt = 1; ; attempt++) {
    const name = generateName(attempt);
    const taken =
      clashingBranch(branches, name) ||
      branches.remotes.names.some((remote) => branches.has(remoteRef(remote, name))) ||
      entryAt(treePath(repo, config, name)) ||
      treeNamed(repo, name);
    if (!taken) return { name, generated: true };
  }
}

export async function findOccupant({ repo, config }: Context, name: string): Promise<Occupant> {
  const listed = treeNamed(repo, dashed(name));
  if (listed) {
    const tree = readable(listed);
    const { marker } = tree;
    if (answersTo(marker, name)) return { kind: marker.phase === "ready" ? "ready" : "unfinished", tree };
    throw new RimzError(
      "NAME_TAKEN",
      `\`${name}\` would share its folder with the tree \`${marker.written_name ?? marker.branch}\``,
      `choose another name, or write \`${tree.name}\` if you mean that one`,
    );
  }
  const path = treePath(repo, config, name);
  const checkout = (await listCheckouts(repo)).find((checkout) => checkout.path === path);
  if (checkout && entryAt(path)) return { kind: "unmarked", path, branch: checkout.branch };
  if (checkout)
    throw new RimzError(
      "NAME_TAKEN",
      `git still lists a worktree at ${path}, which is gone`,
      "clear it with `git worktree prune`, or choose another name",
    );
  const entry = entryAt(path);
  if (!entry || (entry.isDirectory() && namesIn(path).length === 0)) return { kind: "nothing", path };
  throw new RimzError(
    "NAME_TAKEN",
    `${path} already exists, and is not a worktree of this repository`,
    "move it away, or choose another name",
  );
}

export function nameTaken(occupant: Extract<Occupant, { kind: "ready" | "unmarked" }>): RimzError {
  if (occupant.kind === "unmarked") {
    const hint = `choose another name, or take it over with \`${shellLine(["rimz", "worktree", "adopt", occupant.path])}\``;
    return new RimzError("NAME_TAKEN", `${occupant.path} is a worktree that rimz did not make`, hint);
  }
  const { tree } = occupant;
  const use =
    conditionOf(tree) === "intact" ? `use it with \`rimz agents LAYOUT -w ${tree.name}\`, ` : "it is broken: ";
  return new RimzError(
    "NAME_TAKEN",
    `tree \`${tree.name}\` already exists at ${tree.path}`,
    `${use}remove it with \`rimz worktree remove ${tree.name}\`, or choose another name`,
  );
}

/** The marker and starting point of a tree that does not exist yet. */
export async function draftTree(
  context: Context,
  { name, generated }: Named,
  path: string,
  request: TreeRequest,
): Promise<{ marker: Marker; start: Start }> {
  const start = await (request.findStart?.(name) ?? findStart(context, name, request));
  const marker: Marker = {
    name: dashed(name),
    written_name: name,
    id: randomUUID(),
    branch: start.branch,
    base_branch: start.base.ref && start.base.label,
    base_full_ref: start.base.ref,
    base_ref: start.base.commit,
    from_pr: start.pullRequest?.number ?? null,
    repo_root: context.repo.root,
    worktree_path: path,
    created_at: new Date().toISOString(),
    phase: "building",
    adopted_branch: start.adopted,
    pr_repository: start.pullRequest?.repository,
    pr_head: start.pullRequest?.head,
    untrusted: start.pullRequest !== undefined,
    vouched: start.pullRequest?.vouched,
    include: request.include,
    generated_name: generated,
    pool: request.pool ?? false,
    port: null,
    ...(request.scratch && { ...request.scratch, scratch: true }),
  };
  return { marker, start };
}
