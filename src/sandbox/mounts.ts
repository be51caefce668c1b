// Mounts, as sandboxes and containers both take them.
import { isInside } from "../base/paths.ts";

/** A `blank` is an empty, read-only folder that hides what is there. */
export interface Mount {
  access: "read" | "write" | "blank";
  source: string;
  target: string;
}

export const readable = (source: string, target = source): Mount => ({ access: "read", source, target });
export const writable = (source: string, target = source): Mount => ({ access: "write", source, target });
export const blank = (target: string): Mount => ({ access: "blank", source: "", target });

/** Parents before what lies in them, and nothing writable below what is read-only in the tree. */
export function arrange<M extends { access: string; target: string }>(mounts: M[], tree: string): M[] {
  const frozen = mounts.filter(({ access, target }) => access === "read" && isInside(tree, target));
  const kept = mounts.filter(
    ({ access, target }) => access !== "write" || !frozen.some((folder) => isInside(folder.target, target)),
  );
  return [...new Map(kept.map((mount) => [mount.target, mount])).values()].sort(
    (a, b) => a.target.length - b.target.length,
  );
}
