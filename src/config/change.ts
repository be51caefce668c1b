// Reading and writing one key of the machine's config by its dotted name.
import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { parse } from "smol-toml";
import * as v from "valibot";
import { hasCode, RimzError, suggest } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { withLock } from "../base/lock.ts";
import { makeHomePrivate, shippedPath } from "../base/paths.ts";
import { withValue } from "./edit.ts";
import { type Config, configPath, ConfigSchema } from "./load.ts";
import { isTable, type Shape, shapeAt, unwrap } from "./shape.ts";
import { problemOf, readSource } from "./toml.ts";

export function valueAt(config: Config, key: string): unknown {
  return findKey(key).path.reduce<unknown>((table, name) => (isTable(table) ? table[name] : undefined), config);
}

/** Sets `key` and returns the value as it was understood: as text where the key takes text, else as TOML. */
export async function setValue(key: string, written: string): Promise<unknown> {
  const { path, shape } = findKey(key);
  const { entries, value: members } = unwrap(shape);
  if (entries || members)
    throw new RimzError("USAGE", `\`${key}\` is a table`, `set one key in it: rimz config set ${key}.KEY VALUE`);

  const check = (candidate: unknown) => v.safeParse(shape as v.GenericSchema, candidate, { abortEarly: true });
  const value = check(written).success ? written : asToml(written);
  const issue = check(value).issues?.[0];
  if (issue)
    throw new RimzError(
      "INVALID_CONFIG",
      `${key}: ${problemOf(issue)}`,
      `give another value; ${configPath()} was not changed`,
    );

  makeHomePrivate();
  await withLock(`${configPath()}.lock`, { what: "the config" }, () => {
    const source = readSource(configPath());
    const text = withValue(source?.text ?? "", path, value);
    // Never save what the next command could not read.
    parse(text);
    // A config that is a link into someone's dotfiles stays a link.
    if (source) replaceFile(realpathSync(configPath()), text, { mode: statSync(configPath()).mode });
    else replaceFile(configPath(), text);
  });
  return value;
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

function findKey(key: string): { path: string[]; shape: Shape } {
  const path = (key.match(/"[^"]*"|[^.]+/g) ?? [key]).map((name) => name.replace(/^"(.*)"$/, "$1"));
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
