// A tree holds the main checkout's files and secrets, so it lets in nobody whom the main checkout keeps out.
import { chmodSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../../base/paths.ts";
import type { Repository } from "../../git/repository.ts";

const [GROUP, OTHERS] = [0o070, 0o007];
const [GROUP_MAY_ENTER, OTHERS_MAY_ENTER] = [0o010, 0o001];

/** Takes permissions off a tree's folder, and never adds one. */
export function keepAsPrivateAsCheckout({ root }: Repository, path: string): void {
  const { mode, gid, uid } = statSync(path);
  let closed = ~statSync(root).mode & 0o044;
  // The folders above both of them guard the tree as well.
  for (let folder = root; !isInside(folder, path); folder = dirname(folder)) {
    const guard = statSync(folder);
    if (!(guard.mode & OTHERS_MAY_ENTER)) closed |= OTHERS;
    if (!(guard.mode & (guard.gid === gid ? GROUP_MAY_ENTER : OTHERS_MAY_ENTER))) closed |= GROUP;
  }
  if (mode & closed && uid === process.getuid?.()) chmodSync(path, mode & ~closed);
}
