// The objects of checkpoints are kept in packs outside the repository's store, where no `git gc`, push or clone finds them.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import type { Tree } from "../tree/trees.ts";
import { type Checkpoint, checkpointsFolder, type State } from "./records.ts";

const PACK = ["pack-objects", "--quiet", "--revs", "--missing=allow-promisor"];

const objectsFolder = (tree: Tree) => join(checkpointsFolder(tree), "objects");
export const packsFolder = (tree: Tree) => join(objectsFolder(tree), "pack");

/** The tree's git, which also reads its checkpoints. It writes new objects to the folder `loose`, or else beside those. */
export function checkpointGit(repo: Repository, tree: Tree, loose?: string, { writesLoose = true } = {}): Git {
  const own = [loose ?? [], objectsFolder(tree)].flat();
  const [written = "", ...read] = writesLoose ? own : own.toReversed();
  const alternates = [...read.filter(entryAt), join(repo.commonDir, "objects")];
  return tree.git.with({
    env: {
      GIT_OBJECT_DIRECTORY: written,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.map((folder) => JSON.stringify(folder)).join(":"),
    },
    config: {
      "core.splitIndex": "false",
      "core.safecrlf": "false",
      "index.skipHash": "true",
      "index.sparse": "false",
      "pack.writeReverseIndex": "false",
      "pack.packSizeLimit": "0",
    },
  });
}

/** What git itself must have for a checkout to be in this state. */
function committedAndStaged({ head, index, unmerged }: State): string[] {
  const sides = unmerged.flatMap((line) => /^1[02]\d+ (\w+)/.exec(line)?.[1] ?? []);
  return [head, index, ...sides];
}

const objectsOf = (one: Checkpoint) => [...committedAndStaged(one), one.files, one.verbatim, `${one.before}^{tree}`];
const baseOf = ({ base }: Checkpoint) => [base, `${base}^{tree}`];

function revisions(wanted: string[], known: string[]): string {
  return [...new Set(wanted), ...new Set(known.map((id) => `^${id}`))].map((line) => `${line}\n`).join("");
}

/** Packs what these checkpoints need, less their bases and what `stored` has. Returns the pack's name, if it made one. */
export async function packObjects(
  repo: Repository,
  tree: Tree,
  checkpoints: Checkpoint[],
  { loose, stored }: { loose?: string; stored?: Checkpoint | undefined } = {},
): Promise<string> {
  mkdirSync(packsFolder(tree), { recursive: true, mode: 0o700 });
  const known = [...checkpoints.flatMap(baseOf), ...(stored ? [...objectsOf(stored), ...baseOf(stored)] : [])];
  return checkpointGit(repo, tree, loose, { writesLoose: false }).text(
    [...PACK, "--non-empty", "--delta-base-offset", join(packsFolder(tree), "pack")],
    { input: revisions(checkpoints.flatMap(objectsOf), known) },
  );
}

/** Throws unless all of it can be read back. */
export async function verifyObjects(repo: Repository, tree: Tree, checkpoint: Checkpoint): Promise<void> {
  const walk = ["rev-list", "--quiet", "--verify-objects", "--missing=allow-promisor", "--stdin"];
  await checkpointGit(repo, tree).text(walk, { input: revisions(objectsOf(checkpoint), baseOf(checkpoint)) });
}

/** Gives the repository back the commits and staged files, and nothing that git never had. */
export async function importObjects(repo: Repository, tree: Tree, checkpoint: Checkpoint): Promise<void> {
  const input = revisions(committedAndStaged(checkpoint), baseOf(checkpoint));
  const pack = await checkpointGit(repo, tree).bytes([...PACK, "--stdout"], { input });
  await repo.git.text(["unpack-objects", "-q"], { input: pack });
}
