// A template is a folder of the operator's that describes a container. A repository can never supply one.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, RimzError, suggest } from "../../base/errors.ts";
import { entryAt, namesIn, readText, scratchFolder } from "../../base/files.ts";
import { makeHomePrivate, rimzHome, shippedPath, shortPath } from "../../base/paths.ts";
import { digest } from "../../base/text.ts";

const REQUIRED_FILES = ["Dockerfile", "container.json"];
const NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

const ContainerSettings = v.strictObject({
  shell: v.optional(v.pipe(v.string(), v.nonEmpty()), "/bin/sh"),
  env: v.optional(v.record(v.string(), v.string()), {}),
  runArgs: v.optional(v.array(v.string()), []),
});

export interface TemplateFolder {
  name: string;
  path: string;
  source: "user" | "built-in";
  missing: string[];
}

export interface Template extends v.InferOutput<typeof ContainerSettings> {
  name: string;
  path: string;
  /** Named after the folder's content, so that an edit means a new build. */
  image: string;
}

const userFolder = () => join(rimzHome(), "templates");

/** The user's own hide the built-in ones of the same name. */
export function listTemplates(): TemplateFolder[] {
  const all = [...foldersIn(shippedPath("config/templates"), "built-in"), ...foldersIn(userFolder(), "user")];
  return [...new Map(all.map((folder) => [folder.name, folder])).values()].sort((a, b) => a.name.localeCompare(b.name));
}

export function findTemplate(name: string): TemplateFolder {
  requireName(name);
  const all = listTemplates();
  const found = all.find((folder) => folder.name === name);
  if (found) return found;
  const advice = `make it with \`rimz template init ${name}\``;
  throw new RimzError("NOT_FOUND", `there is no template \`${name}\``, suggest(name, all, advice));
}

/** A template that is whole and valid. */
export function openTemplate(name: string): Template {
  const { path, missing } = findTemplate(name);
  if (missing.length > 0) {
    throw new RimzError(
      "INVALID_CONFIG",
      `template \`${name}\` lacks ${missing.join(" and ")}`,
      `add that to ${shortPath(path)}, or start over with \`rimz template init ${name} --force\``,
    );
  }
  return { name, path, image: `localhost/rimz-template:${contentDigest(path)}`, ...readSettings(path) };
}

/** Why a launch would refuse this template, or null. */
export function problemWith(name: string): string | null {
  try {
    openTemplate(name);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** Copies a template to the user's own. One that `force` replaces is kept beside it, at `backup`. */
export function initTemplate(name: string, { from, force }: { from?: string; force: boolean }) {
  requireName(name);
  const path = join(userFolder(), name);
  const source = from === undefined ? shippedPath("config/templates/default") : openTemplate(from).path;
  if (source === path)
    throw new RimzError("USAGE", `template \`${name}\` cannot be copied onto itself`, "give the copy another name");
  if (entryAt(path) && !force)
    throw new RimzError("NAME_TAKEN", `template \`${name}\` already exists`, "pick another name, or add --force");

  makeHomePrivate();
  mkdirSync(userFolder(), { recursive: true });
  using draft = scratchFolder(join(userFolder(), ".draft-"));
  cpSync(`${source}/`, draft.path, { recursive: true, dereference: true });
  const backup = entryAt(path) ? join(userFolder(), `.${name}-${Date.now()}`) : null;
  if (backup) renameSync(path, backup);
  renameSync(draft.path, path);
  return { name, path, from: from ?? "default", backup };
}

function foldersIn(parent: string, source: TemplateFolder["source"]): TemplateFolder[] {
  return namesIn(parent)
    .map((name) => ({ name, path: join(parent, name), source }))
    .filter(({ name, path }) => NAME.test(name) && statSync(path, { throwIfNoEntry: false })?.isDirectory())
    .map((folder) => ({ ...folder, missing: REQUIRED_FILES.filter((file) => !existsSync(join(folder.path, file))) }));
}

function requireName(name: string): void {
  if (NAME.test(name)) return;
  throw new RimzError(
    "INVALID_NAME",
    `\`${name}\` is not a template name`,
    `use letters, digits and ._- ; templates live in ${shortPath(userFolder())}`,
  );
}

function readSettings(folder: string): v.InferOutput<typeof ContainerSettings> {
  const path = join(folder, "container.json");
  try {
    return v.parse(ContainerSettings, JSON.parse(readText(path) ?? ""));
  } catch (error) {
    const key = v.isValiError(error) ? `${v.getDotPath(error.issues[0]) ?? "the whole"}: ` : "";
    throw new RimzError(
      "INVALID_CONFIG",
      `${shortPath(path)}: ${key}${messageOf(error)}`,
      "it holds a JSON object with any of shell (text), env (an object of text) and runArgs (a list of text)",
    );
  }
}

function contentDigest(folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file !== "container.json" && statSync(join(folder, file), { throwIfNoEntry: false })?.isFile())
    .sort();
  return digest(JSON.stringify(files.map((file) => [file, digest(readFileSync(join(folder, file)))])));
}
