// A checkpoint leaves out what its tree's base holds, so a ref keeps that commit from `git gc` for as long as the tree
// can come back, even if the branch that it came from is rewritten.
import { join } from "node:path";
import { namesIn } from "../../base/files.ts";
import { digest } from "../../base/text.ts";
import { refsAt } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { statePath } from "../tree/context.ts";
import type { Marker } from "../tree/marker.ts";
import { listTrees, type Tree } from "../tree/trees.ts";
import { PARTS, restoreFormat } from "./records.ts";

const ANCHORS = "refs/rimz/checkpoints";

const anchorsOf = ({ id }: Marker) => `${ANCHORS}/${digest(id)}/`;

export async function anchorBase({ git }: Repository, { marker }: Tree): Promise<void> {
  await git.text(["update-ref", anchorsOf(marker) + marker.base_ref, marker.base_ref]);
}

export async function dropUnusedAnchors(repo: Repository): Promise<void> {
  const refs = [...(await refsAt(repo, ANCHORS)).keys()];
  if (refs.length === 0) return;
  const live = () => listTrees(repo).map(({ marker }) => marker);
  const recordsIn = (place: string) =>
    namesIn(statePath(repo, place)).map(
      (id) => restoreFormat.tryRead(join(statePath(repo, place, id), PARTS.record))?.marker,
    );
  // In the order in which a removal and then a restore pass through them. One that cannot be read may own any.
  const owners = [...live(), ...recordsIn("removing"), ...recordsIn("removed"), ...live()];
  const unused = refs.filter((ref) => !owners.some((marker) => !marker || ref.startsWith(anchorsOf(marker))));
  // If another process is at them too, what is left goes next time.
  if (unused.length > 0)
    await repo.git.run(["update-ref", "--stdin"], { input: unused.map((ref) => `delete ${ref}\n`).join("") });
}
