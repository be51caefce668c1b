// A removal has to write a little before it can delete anything, so each repository keeps some space for a full disk.
import { randomBytes } from "node:crypto";
import { deleteFile, entryAt, isNearlyFull, replaceFile } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import { statePath } from "../tree/context.ts";

const RESERVE_BYTES = 2 ** 20;

const reservePath = (repo: Repository) => statePath(repo, "reserve");

export function keepReserve(repo: Repository): void {
  if (entryAt(reservePath(repo)) || isNearlyFull(repo.commonDir, 4 * RESERVE_BYTES)) return;
  // Random, since some file systems store zeros in no space at all.
  replaceFile(reservePath(repo), randomBytes(RESERVE_BYTES), { flush: false });
}

/** Only for a command that is about to free space. */
export function spendReserveIfFull(repo: Repository): void {
  if (isNearlyFull(repo.commonDir)) deleteFile(reservePath(repo));
}
