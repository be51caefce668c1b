// A confined agent keeps its plans and conversations in a home of its own, which leaves and comes back with the tree.
import { basename, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { type RawPath, toRaw } from "../../git/raw-paths.ts";
import { hasBeenConfined, homesFolder, stateFolder } from "../../sandbox/paths.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { pack, unpack } from "./archive.ts";
import { FileListing } from "./file-listing.ts";
import { PARTS, type Saved } from "./records.ts";

/** The files in the tree's homes, less the copies of credentials and the backups that an agent made of those. */
export async function homeFiles({ config }: Context, { adminDir }: Tree): Promise<RawPath[]> {
  if (!hasBeenConfined(adminDir)) return [];
  const [{ loadCatalog }, { readOwner }] = await Promise.all([
    import("../../agents/catalog.ts"),
    import("../../sandbox/state-folder.ts"),
  ]);
  const { kinds } = await loadCatalog(config, silent);
  const credentials = [
    ...[...kinds.values()].flatMap((kind) => kind["credential-files"] ?? []).map((file) => file.replace(/^~\//, "")),
    ...(readOwner(stateFolder(adminDir))?.credentials ?? []),
  ].map(toRaw);
  const isCredential = (path: RawPath) =>
    credentials.some(
      (file) => path.slice(path.indexOf("/") + 1) === file || basename(path).startsWith(`${basename(file)}.`),
    );
  return new FileListing(homesFolder(adminDir)).paths.filter((path) => !isCredential(path));
}

export async function saveHomes(context: Context, { folder }: Saved, tree: Tree): Promise<void> {
  await pack(join(folder, PARTS.homes), homesFolder(tree.adminDir), await homeFiles(context, tree));
}

export async function restoreHomes({ folder }: Saved, { adminDir }: Tree): Promise<void> {
  if (!entryAt(join(folder, PARTS.homes))) return;
  const { makeHomesFolder } = await import("../../sandbox/state-folder.ts");
  await unpack(join(folder, PARTS.homes), await makeHomesFolder(adminDir));
}
