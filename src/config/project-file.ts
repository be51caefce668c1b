// `.rimz.toml` as it stands in the main checkout, and as the user last accepted it. Only the second is ever in force.
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { deleteFile, entryAt, readText } from "../base/files.ts";
import { shortPath } from "../base/paths.ts";
import { recordFormat } from "../base/records.ts";
import { prepareRepositoryFile, repositoryFile, type RepositoryPaths, withConfigLock } from "./files.ts";

const LARGEST_BYTES = 64_000;

export const acceptedFormat = recordFormat("accepted .rimz.toml", 1, v.object({ text: v.string() }));

export const projectFilePath = ({ root }: RepositoryPaths) => join(root, ".rimz.toml");

/** A link is refused: it could lead into a tree, or to a secret that `rimz trust` would print. */
export function currentText(repo: RepositoryPaths): string | undefined {
  const path = projectFilePath(repo);
  const entry = repo.bare ? undefined : entryAt(path);
  if (!entry) return undefined;
  if (entry.isFile() && entry.size <= LARGEST_BYTES) return readText(path)?.replaceAll("\r\n", "\n");
  throw new RimzError(
    "INVALID_CONFIG",
    `${path} is ${entry.isFile() ? "too large" : "not a plain file"}`,
    `make it a file of at most ${LARGEST_BYTES / 1000} KB, and no link`,
  );
}

export function acceptedText(repo: RepositoryPaths): string | undefined {
  const path = repositoryFile(repo, "accepted.json");
  return path && acceptedFormat.read(path)?.text;
}

/** Puts this text in force, or none. It is never read from the file again, which may have changed since it was shown. */
export function acceptText(repo: RepositoryPaths, text: string | undefined): Promise<void> {
  return withConfigLock(() => {
    const path = prepareRepositoryFile(repo, "accepted.json");
    if (text === undefined) deleteFile(path);
    else acceptedFormat.write(path, { text });
  });
}

/** One line, if the file is not what is in force. */
export function describeUnaccepted(repo: RepositoryPaths, accepted: string | undefined): string | undefined {
  try {
    if (currentText(repo) === accepted) return undefined;
  } catch {
    // A file that nobody accepted must not stop a command. `rimz trust` says what is wrong with it.
  }
  const path = shortPath(projectFilePath(repo));
  if (accepted === undefined) return `${path} does nothing until you accept it with \`rimz trust\``;
  return `${path} has changed; what you last accepted stays in force until you run \`rimz trust\``;
}
