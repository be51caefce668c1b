// What killed commands have left half done, and what restore records take.
import { isNearlyFull } from "../../base/files.ts";
import { lockOwner } from "../../base/lock.ts";
import { shortPath } from "../../base/paths.ts";
import { formatBytes, plural, shellLine } from "../../base/text.ts";
import { adminDirsOf } from "../../git/repository.ts";
import { journalFormat, mergeLockPath } from "../../worktree/fast-forward/journal.ts";
import { begunRemovals } from "../../worktree/remove/tree-lock.ts";
import { type Context, mergeJournalPath, treeLockPath } from "../../worktree/tree/context.ts";
import { recordedHolders } from "../../worktree/tree/holders.ts";
import { expiryOf, sizeOf } from "../../worktree/undo/expiry.ts";
import { listSaved } from "../../worktree/undo/records.ts";
import { fileList } from "../worktree/receipts.ts";
import type { Finding } from "./finding.ts";

export function checkInterrupted({ repo }: Context): Finding[] {
  const isLeft = (lock: string) => lockOwner(lock) === undefined;
  const removals = begunRemovals(repo)
    .filter(({ name }) => isLeft(treeLockPath(repo, name)))
    .map(({ name }): Finding => {
      return {
        name: `tree ${name}`,
        level: "failure",
        detail: "its removal was interrupted",
        fix: "rimz worktree restore",
      };
    });
  const merge = isLeft(mergeLockPath(repo)) ? journalFormat.read(mergeJournalPath(repo)) : undefined;
  if (!merge) return removals;
  const checkouts = [...new Set([merge.destination.checkout, merge.tree.checkout])].map(shortPath).join(" or ");
  const detail = `the merge of ${merge.name} is unfinished, and may have left ${checkouts} half-written`;
  return [...removals, { name: "merge", level: "failure", detail, fix: "rimz worktree restore" }];
}

export function checkUnseenHolders({ repo }: Context): Finding[] {
  const records = adminDirsOf(repo)
    .flatMap(recordedHolders)
    .flatMap(({ unseenRecord }) => unseenRecord ?? []);
  if (records.length === 0) return [];
  const detail = `trees are held by ${plural(records.length, "program")} of another container or its host, which cannot be seen from here`;
  return [
    { name: "holders", level: "warning", detail, fix: `once those have ended: ${shellLine(["rm", ...records])}` },
  ];
}

export function checkDisk(context: Context): Finding[] {
  const findings: Finding[] = [];
  if (isNearlyFull(context.repo.commonDir))
    findings.push({ name: "disk", level: "failure", detail: "the repository's disk is full", fix: "rimz gc" });

  const kept = listSaved(context).filter((saved) => expiryOf(context, saved) === null);
  if (kept.length === 0) return findings;
  const size = formatBytes(kept.reduce((sum, saved) => sum + sizeOf(saved), 0));
  const names = fileList([...new Set(kept.map(({ record }) => record.name))]);
  const fix = "rimz worktree forget NAME";
  const detail = `${size} in ${plural(kept.length, "restore record")} with the only copy of some files (${names}), kept until \`${fix}\``;
  return [...findings, { name: "undo", level: "note", detail, fix }];
}
