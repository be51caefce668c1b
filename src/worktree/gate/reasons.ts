// Why a tree is kept. Each reason says what was found and which command clears it.
import { dirname, join, relative, resolve } from "node:path";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { entryAt, namesIn } from "../../base/files.ts";
import { plural, shellLine, someOf } from "../../base/text.ts";
import { gitDirOf } from "../../git/checkout.ts";
import type { Operation } from "../../git/operations.ts";
import type { Repository } from "../../git/repository.ts";
import type { Landing } from "../proof/judge.ts";
import type { Holder } from "../tree/holders.ts";
import { describeLease, hasExpired, type Lease, readLease } from "../tree/leases.ts";
import type { Condition, ListedTree } from "../tree/trees.ts";

/** In the order in which they are listed, each with its heading in a sweep's report. */
export const KEEP_REASONS = {
  "in-use": "in use",
  leased: "leased",
  locked: "locked",
  operation: "a git operation is under way",
  dirty: "uncommitted changes",
  "nested-repo": "work in a nested repository",
  unlanded: "work not landed",
  unknown: "state unknown",
  incomplete: "incomplete",
} as const;

export type KeepReason = keyof typeof KEEP_REASONS;

export interface Keep {
  reason: KeepReason;
  /** Completes "worktree NAME ...". */
  detail: string;
  fix: string;
}

/** Whether somebody has the tree, or is still making it. */
export function isClaim({ reason }: Pick<Keep, "reason">): boolean {
  return ["in-use", "leased", "locked", "incomplete"].includes(reason);
}

/** Whether the reason is about what the tree holds, rather than who holds the tree. */
export function isWork(keep: Keep): boolean {
  return !isClaim(keep);
}

const gitIn = ({ path }: ListedTree, command: string) => `\`${shellLine(["git", "-C", path])} ${command}\``;

export function inUse(holders: Holder[], confinedProgram = false): Keep[] {
  if (holders.length === 0)
    return confinedProgram ? [{ reason: "in-use", detail: "is in use by a confined program", fix: "end it" }] : [];
  const seen = holders.filter(({ unseenRecord }) => !unseenRecord);
  const unseen = holders.filter(({ unseenRecord }) => unseenRecord);
  const keeps: Keep[] = [];
  if (seen.length > 0)
    keeps.push({ reason: "in-use", detail: `is in use by ${describeHolders(seen)}`, fix: howToVacate(seen) });
  if (unseen.length > 0) {
    keeps.push({
      reason: "in-use",
      detail: `is held by ${describeHolders(unseen)} in another container or its host, which cannot be seen from here`,
      fix: `close it there; if it has ended, run \`${shellLine(["rm", ...unseen.flatMap(({ unseenRecord }) => unseenRecord ?? [])])}\``,
    });
  }
  return keeps;
}

export function describeHolders(holders: Holder[]): string {
  return holders.map(({ pid, label }) => (label.startsWith("@") ? label : `${label} (pid ${pid})`)).join(", ");
}

function howToVacate(holders: Holder[]): string {
  const panes = holders.map(({ label }) => label).filter((label) => label.startsWith("@"));
  if (panes.length === 0) return "close it, or leave the folder";
  const addresses = panes.length > 1 ? new Set(panes.map((pane) => pane.replace(/^@[^#]*/, "@all"))) : panes;
  const commands = [...addresses].map((address) => shellLine(["rimz", "pane", "close", address]));
  return `close ${panes.length > 1 ? "them" : "it"} with \`${commands.join("; ")}\``;
}

export function leased(tree: ListedTree): { lease: Lease | null; keeps: Keep[] } {
  try {
    const lease = readLease(tree) ?? null;
    const fix = `end the lease with \`rimz ${tree.marker?.pool ? "pool return" : "worktree release"} ${tree.name}\``;
    return {
      lease,
      keeps: lease && !hasExpired(lease) ? [{ reason: "leased", detail: `is ${describeLease(lease)}`, fix }] : [],
    };
  } catch (error) {
    const { message, hint } = toRimzError(error);
    return { lease: null, keeps: [{ reason: "leased", detail: `may be leased: ${message}`, fix: hint }] };
  }
}

export function locked(tree: ListedTree, reason: string | undefined): Keep[] {
  if (reason === undefined) return [];
  return [
    {
      reason: "locked",
      detail: `is locked${reason && `: ${reason}`}`,
      fix: `unlock it with \`${shellLine(["git", "worktree", "unlock", tree.path])}\``,
    },
  ];
}

export function operation(tree: ListedTree, underWay: Operation | undefined): Keep[] {
  if (!underWay) return [];
  const fix = `finish it, or run ${gitIn(tree, underWay.abort)}`;
  return [{ reason: "operation", detail: `is in the middle of ${underWay.name}`, fix }];
}

export function dirty(tree: ListedTree, paths: string[]): Keep[] {
  if (paths.length === 0) return [];
  const fix = `commit them, or stash them with ${gitIn(tree, "stash -u")}`;
  return [{ reason: "dirty", detail: describeUncommitted(paths), fix }];
}

export function describeUncommitted(paths: string[]): string {
  return `has uncommitted changes in ${plural(paths.length, "file")} (${someOf(paths)})`;
}

export function beingWritten(paths: string[], holders: Holder[]): Keep[] {
  const writer = holders.length > 0 ? describeHolders(holders) : "whatever writes there";
  const detail = `was written to meanwhile (${someOf(paths) || "its index or HEAD"})`;
  return [{ reason: "in-use", detail, fix: `stop ${writer}, then try again` }];
}

export function nested(findings: string[]): Keep[] {
  if (findings.length === 0) return [];
  return [
    {
      reason: "nested-repo",
      detail: `holds a repository with work of its own: ${findings.join("; ")}`,
      fix: "commit and `git push` that work, or move the repository out",
    },
  ];
}

export function notLanded({ name }: ListedTree, { state, ahead, target, doubt }: Landing): Keep[] {
  if (state === "landed") return [];
  if (state === "unknown")
    return unknown(
      `cannot be proven landed: ${doubt}`,
      `land the work yourself, or keep just its branch with \`rimz worktree park ${name}\``,
    );
  return [
    {
      reason: "unlanded",
      detail: `has ${plural(ahead, "commit")} not landed on ${target}`,
      fix: `land the work with \`rimz land ${name}\``,
    },
  ];
}

export function unknown(detail: string, fix: string): Keep[] {
  return [{ reason: "unknown", detail, fix }];
}

/** A folder that is simply gone keeps nothing: there is only a registration left to clear. */
export function broken(repo: Repository, tree: ListedTree, condition: Condition): Keep[] {
  const repair = (path: string) => `reconnect it with \`${shellLine(["git", "worktree", "repair", path])}\``;
  if (condition === "unlinked") return unknown("has lost its .git file", repair(tree.path));
  if (condition === "intact") return [];
  const moved = findMoved(tree);
  if (moved) return unknown(`was moved to ${moved}`, repair(moved));
  // A dev container sees the repository at a path of its own, and none of the host's trees.
  const madeFrom = tree.marker?.repo_root ?? repo.root;
  if (madeFrom === repo.root || entryAt(dirname(tree.path))) return [];
  const fix = `run rimz where it can be seen; if it is gone, run \`rimz worktree remove ${tree.name} --force\``;
  return unknown(`was made from ${madeFrom}, and its folder cannot be seen from here`, fix);
}

export function incomplete(tree: ListedTree): Keep[] {
  if (!tree.marker)
    return [{ reason: "incomplete", detail: `is left alone: ${tree.fault.message}`, fix: tree.fault.hint }];
  if (tree.marker.phase === "ready") return [];
  return [
    {
      reason: "incomplete",
      detail: "is still being created or restored",
      fix: `if that was interrupted, finish it with \`rimz worktree new ${tree.name}\``,
    },
  ];
}

/** The refusal for a tree that the gate keeps. */
export function refusal(name: string, keeps: Keep[], override = "use --force to remove it"): RimzError {
  const details = keeps.map(({ detail }) => detail).join(", and ");
  return new RimzError(
    "TREE_KEPT",
    `tree \`${name}\` ${details}${override && `; ${override}`}`,
    keeps.map(({ fix }) => fix).join("; "),
  );
}

/** Looks where a move by hand usually puts the folder: along with the repository, beside its old place, or one level up. */
function findMoved({ path, adminDir, marker }: ListedTree): string | undefined {
  const commonDir = dirname(dirname(adminDir));
  const carried = [dirname(commonDir), commonDir]
    .flatMap((root) => (marker ? resolve(root, relative(marker.repo_root, path)) : []))
    .find((folder) => entryAt(join(folder, ".git")) && [undefined, adminDir].includes(gitDirOf(folder)));
  if (carried) return carried;
  const nearby = [dirname(path), dirname(dirname(path))].flatMap((folder) =>
    namesIn(folder).map((name) => join(folder, name)),
  );
  return nearby.find((folder) => gitDirOf(folder) === adminDir);
}
