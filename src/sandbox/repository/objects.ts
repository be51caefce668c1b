// Objects come out as they would from a remote: each is hashed and checked, and none replaces an existing one.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { entryAt } from "../../base/files.ts";
import { privateGitDir, type TreePaths } from "../paths.ts";
import { privateGit, realGit } from "./repo-access.ts";
import { everythingIn } from "./stamps.ts";

/** Git's own limit for keeping a fetched pack rather than unpacking it. */
const UNPACK_LIMIT = 100;

/** Copies what `wanted` needs beyond the commits in `known`, which the real repository has. */
export async function importObjects(tree: TreePaths, wanted: string[], known: string[]): Promise<void> {
  if (wanted.length === 0) return;
  const revisions = [...new Set(wanted), ...known.map((id) => `^${id}`)].map((line) => `${line}\n`).join("");
  const pack = await privateGit(tree)(["pack-objects", "--revs", "--local", "--stdout", "-q"], revisions);
  const count = pack.readUInt32BE(8);
  if (count === 0) return;
  await importLargeFiles(tree);
  await realGit(tree)(
    [...(count < UNPACK_LIMIT ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"]), "--strict"],
    pack,
  );
}

/** Git LFS keeps content beside the objects, each file under its own SHA-256. */
async function importLargeFiles({ adminDir, commonDir }: TreePaths): Promise<void> {
  for (const { path, entry } of everythingIn(join(privateGitDir(adminDir), "lfs/objects"))) {
    const id = entry.name;
    const target = join(commonDir, "lfs/objects", id.slice(0, 2), id.slice(2, 4), id);
    if (!entry.isFile() || !/^[\da-f]{64}$/.test(id) || entryAt(target)) continue;
    const draft = `${target}.${process.pid}`;
    const hash = createHash("sha256");
    mkdirSync(dirname(target), { recursive: true });
    await pipeline(
      createReadStream(path).on("data", (chunk) => hash.update(chunk)),
      createWriteStream(draft),
    );
    if (hash.digest("hex") === id) renameSync(draft, target);
    else rmSync(draft);
  }
}
