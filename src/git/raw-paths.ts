// A file name need not be UTF-8, and one that got mangled would be deleted without being saved. So the gate keeps
// names as git gives them, one byte to a character, and decodes them only to show them.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { deleteIfEmpty } from "../base/files.ts";

/** A path from a checkout's root, one byte to a character. */
export type RawPath = string;

export const fromBytes = (fields: Buffer): RawPath[] => fields.toString("latin1").split("\0").slice(0, -1);
export const toBytes = (paths: RawPath[]): Buffer => Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
export const toRaw = (text: string): RawPath => Buffer.from(text).toString("latin1");
export const toText = (path: RawPath): string => Buffer.from(path, "latin1").toString();

export function ancestorsOf(path: RawPath): RawPath[] {
  const folders: RawPath[] = [];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) folders.push(path.slice(0, end));
  return folders;
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(root)}/${path}`, "latin1");
}

export function rawEntryAt(root: string, path: RawPath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** What stands at a path, unless the way there leads through a link. */
export function entryInside(root: string, path: RawPath): Stats | undefined {
  const isDirect = ancestorsOf(path).every((folder) => rawEntryAt(root, folder)?.isDirectory());
  return isDirect ? rawEntryAt(root, path) : undefined;
}

export function rawEntriesIn(root: string, folder: RawPath): Dirent[] {
  return readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: "latin1" });
}

/** Deletes the folders above a deleted path, as far up as they are empty. */
export function deleteEmptyParents(root: string, path: RawPath): void {
  for (const folder of ancestorsOf(path).reverse()) if (!deleteIfEmpty(onDisk(root, folder))) return;
}
