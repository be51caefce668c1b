// Every name that a layout can use: what ships with rimz, overlaid with the user's own.
import { dirname, join, resolve } from "node:path";
import type * as v from "valibot";
import { RimzError, suggest, toRimzError } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import { expandHome, rimzHome, shippedPath } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import { type Config, layerOf } from "../config/load.ts";
import {
  KindSchema,
  type KindSettings,
  type Profile,
  ProfileSchema,
  TeamSchema,
  type TeamSettings,
} from "../config/tables/agents.ts";
import { readToml } from "../config/toml.ts";

export interface Kind extends KindSettings {
  name: string;
}

/** A team, or a layout that was only given a name. */
export interface Saved extends TeamSettings {
  name: string;
  type: "team" | "layout";
  /** The file that defines it. */
  source: string;
}

export interface Catalog {
  kinds: Map<string, Kind>;
  profiles: Map<string, Profile>;
  commands: Map<string, string>;
  /** A file that cannot be read fails only the launches that name it. */
  saved: Map<string, Saved | RimzError>;
}

export async function loadCatalog(config: Config, reporter: Reporter): Promise<Catalog> {
  const { agents } = config;
  const fileOf = (...path: string[]) => layerOf(config, ["agents", ...path])?.path;
  const kinds = await readShipped("config/kinds", KindSchema, reporter);
  // By file and not by kind, so that a kind of the user's which wraps a built-in one gets no more than that does.
  const shippedKeys = [...kinds.values()].flatMap((kind) => Object.entries(kind["credential-keys"] ?? {}));
  for (const [name, own] of Object.entries(agents.kinds)) {
    const shipped = kinds.get(name);
    kinds.set(name, {
      ...shipped,
      ...own,
      modes: { ...shipped?.modes, ...own.modes },
      env: { ...shipped?.env, ...own.env },
      "credential-keys": joinLists([...shippedKeys, ...Object.entries(own["credential-keys"] ?? {})]),
    });
  }

  const profiles = await readShipped("config/profiles", ProfileSchema, reporter);
  // The user's own command or kind named `coder` must not be hidden by a profile that they never wrote.
  for (const name of Object.keys({ ...agents.commands, ...agents.kinds })) profiles.delete(name);
  for (const [name, own] of Object.entries(agents.profiles)) {
    const key = "append-system-prompt-file";
    const file = own[key] && resolve(dirname(fileOf("profiles", name, key) ?? ""), expandHome(own[key]));
    profiles.set(name, { ...profiles.get(name), ...own, ...(file && { [key]: file }) });
  }

  const saved: Catalog["saved"] = new Map();
  for (const [name, source] of [...tomlFiles(shippedPath("layouts")), ...tomlFiles(join(rimzHome(), "layouts"))])
    saved.set(name, await readSaved(name, source, reporter).catch(toRimzError));
  for (const [name, team] of Object.entries(agents.teams))
    saved.set(name, {
      ...team,
      name,
      type: "team",
      source: fileOf("teams", name, "roles") ?? fileOf("teams", name) ?? "",
    });

  return {
    kinds: new Map([...kinds].map(([name, kind]) => [name, { ...kind, name }])),
    profiles,
    commands: new Map(Object.entries(agents.commands)),
    saved,
  };
}

export function requireSaved({ saved, profiles, kinds }: Catalog, name: string): Saved {
  const found = saved.get(name);
  if (found instanceof RimzError) throw found;
  if (found) return found;
  const hint =
    profiles.has(name) || kinds.has(name)
      ? `it is one agent, which \`rimz agents ${name}\` launches`
      : suggest(name, saved.keys(), "`rimz teams list` shows the teams");
  throw new RimzError("NOT_FOUND", `no team \`${name}\``, hint);
}

function joinLists(entries: [string, string[]][]): Record<string, string[]> {
  const lists: Record<string, string[]> = {};
  for (const [name, list] of entries) lists[name] = [...(lists[name] ?? []), ...list];
  return lists;
}

async function readSaved(name: string, source: string, reporter: Reporter): Promise<Saved> {
  const settings = (await readToml(source, TeamSchema, reporter)) ?? { roles: [], "scratch-files": [] };
  const isTeam = settings.leader || settings.roles.length > 0 || settings["scratch-files"].length > 0;
  return { ...settings, name, source, type: isTeam ? "team" : "layout" };
}

async function readShipped<S extends v.GenericSchema>(folder: string, schema: S, reporter: Reporter) {
  const tables = new Map<string, v.InferOutput<S>>();
  for (const [name, path] of tomlFiles(shippedPath(folder))) {
    const table = await readToml(path, schema, reporter);
    if (table) tables.set(name, table);
  }
  return tables;
}

function tomlFiles(folder: string): [name: string, path: string][] {
  return namesIn(folder)
    .filter((file) => file.endsWith(".toml") && !file.startsWith("."))
    .map((file) => [file.slice(0, -".toml".length), join(folder, file)]);
}
