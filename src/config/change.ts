// Changing the user's own settings: the machine's, or those for one repository.
import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { parse } from "smol-toml";
import * as v from "valibot";
import { hasCode, RimzError, suggest } from "../base/errors.ts";
import { entryAt, replaceFile } from "../base/files.ts";
import { makeHomePrivate, shippedPath } from "../base/paths.ts";
import { withoutValue, withValue } from "./edit.ts";
import { configPath, prepareRepositoryFile, repositoryFile, type RepositoryPaths, withConfigLock } from "./files.ts";
import { ConfigSchema } from "./load.ts";
import { type Shape, shapeAt, unwrap, valueAt } from "./shape.ts";
import { problemOf, readSource } from "./toml.ts";

/**
 * Sets `key` for `repo`, or else for the machine. Returns the file, and the value as it was understood: as text where
 * the key takes text, else as TOML.
 */
export async function setValue(key: string, written: string, repo?: RepositoryPaths) {
  const { path, shape } = findKey(key);
  const { entries, value: members } = unwrap(shape);
  if (entries || members)
    throw new RimzError("USAGE", `\`${key}\` is a table`, `set one key in it: rimz config set ${key}.KEY VALUE`);

  for (const [depth, name] of path.entries()) {
    const table = shapeAt(ConfigSchema, path.slice(0, depth));
    const names = table && unwrap(table).key;
    const [issue] = (names && v.safeParse(names as v.GenericSchema, name).issues) ?? [];
    if (issue)
      throw new RimzError("INVALID_CONFIG", `${key}: ${problemOf(issue)}`, "give another name; nothing was changed");
  }

  const check = (candidate: unknown) => v.safeParse(shape as v.GenericSchema, candidate, { abortEarly: true });
  const value = check(written).success ? written : asToml(written);
  const issue = check(value).issues?.[0];
  if (issue)
    throw new RimzError("INVALID_CONFIG", `${key}: ${problemOf(issue)}`, "give another value; nothing was changed");

  return withConfigLock(() => {
    const file = repo ? prepareRepositoryFile(repo, "config.toml") : configPath();
    save(file, withValue(readSource(file)?.text ?? "", path, value));
    return { value, path: file };
  });
}

/** Takes out a key or a table, even one that rimz does not know. Returns the file, if it was set there. */
export function unsetValue(key: string, repo?: RepositoryPaths): Promise<string | undefined> {
  return withConfigLock(() => {
    const file = repo ? repositoryFile(repo, "config.toml") : configPath();
    const source = file === undefined ? undefined : readSource(file);
    if (!source || valueAt(source.data, pathOfKey(key)) === undefined) {
      findKey(key);
      return undefined;
    }
    save(source.path, withoutValue(source.text, pathOfKey(key)));
    return source.path;
  });
}

/** The file for an editor to open, made if there is none. */
export function fileToEdit(repo?: RepositoryPaths): Promise<string> {
  return withConfigLock(() => {
    const file = repo ? prepareRepositoryFile(repo, "config.toml") : configPath();
    if (!repo) initConfig();
    else if (!entryAt(file)) save(file, "# Your own settings for this repository. `rimz config get` lists the keys.\n");
    return file;
  });
}

function save(file: string, text: string): void {
  // Never save what the next command could not read.
  parse(text);
  // A config that is a link into someone's dotfiles stays a link.
  if (entryAt(file)) replaceFile(realpathSync(file), text, { mode: statSync(file).mode });
  else replaceFile(file, text);
}

/** Writes the commented default config, unless the user already has one. */
export function initConfig(): "created" | "exists" {
  makeHomePrivate();
  try {
    writeFileSync(configPath(), readFileSync(shippedPath("config/config.toml")), { flag: "wx", mode: 0o600 });
    return "created";
  } catch (error) {
    if (hasCode(error, "EEXIST")) return "exists";
    throw error;
  }
}

export function pathOfKey(key: string): string[] {
  return (key.match(/"[^"]*"|[^.]+/g) ?? [key]).map((name) => name.replace(/^"(.*)"$/, "$1"));
}

/** Throws unless there is such a setting. */
export function findKey(key: string): { path: string[]; shape: Shape } {
  const path = pathOfKey(key);
  let shape: Shape = ConfigSchema;
  for (const [depth, name] of path.entries()) {
    const inner = shapeAt(shape, [name]);
    if (!inner) {
      const where = depth > 0 ? ` in [${path.slice(0, depth).join(".")}]` : "";
      const hint = suggest(name, Object.keys(unwrap(shape).entries ?? {}), "`rimz config get` shows the settings");
      throw new RimzError("INVALID_CONFIG", `unknown key \`${name}\`${where}`, hint);
    }
    shape = inner;
  }
  return { path, shape };
}

function asToml(written: string): unknown {
  try {
    return parse(`value = ${written}`).value;
  } catch {
    return written;
  }
}
