// Where the layers of the settings are kept.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { withLock } from "../base/lock.ts";
import { makeHomePrivate, rimzHome } from "../base/paths.ts";
import { recordFormat } from "../base/records.ts";

/** As much of a repository as its settings need. */
export interface RepositoryPaths {
  root: string;
  commonDir: string;
  bare: boolean;
}

export const settingsIdFormat = recordFormat("settings id", 1, v.object({ id: v.pipe(v.string(), v.uuid()) }));

const idPath = ({ commonDir }: RepositoryPaths) => join(commonDir, "rimz/settings-id.json");

export function configPath(): string {
  return join(rimzHome(), "config.toml");
}

/**
 * A file of the user's about this repository, if they have ever had one. It lies in their home, since a commit can hold
 * a folder that git takes for a repository. A random id leads there, and not the repository's path, so that the
 * settings follow a move and never pass to another clone in the same place.
 */
export function repositoryFile(repo: RepositoryPaths, name: "config.toml" | "accepted.json"): string | undefined {
  // Another user's records cannot be seen, and would say nothing of this one's settings.
  const record = existsSync(idPath(repo)) ? settingsIdFormat.read(idPath(repo)) : undefined;
  return record && join(rimzHome(), "settings", record.id, name);
}

/** The same, for writing. Call it under `withConfigLock`. */
export function prepareRepositoryFile(repo: RepositoryPaths, name: "config.toml" | "accepted.json"): string {
  const known = settingsIdFormat.read(idPath(repo));
  const { id } = known ?? { id: randomUUID() };
  if (!known) settingsIdFormat.write(idPath(repo), { id });
  const folder = join(rimzHome(), "settings", id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

export function withConfigLock<T>(work: () => T): Promise<T> {
  makeHomePrivate();
  return withLock(`${configPath()}.lock`, { what: "the config" }, work);
}
