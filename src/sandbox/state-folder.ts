// A tree's folder under the rimz home: its programs' homes, and what each run is handed on the way in.
import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as v from "valibot";
import { runTool } from "../base/child/tool.ts";
import { RimzError } from "../base/errors.ts";
import { ensureText } from "../base/files.ts";
import { expandHome, isInside, shippedPath } from "../base/paths.ts";
import { recordFormat } from "../base/records.ts";
import type { ConfinedCommand } from "./confine.ts";
import { cacheFolder, homeName, homesFolder, INSIDE, portsFolder, stateFolder, workFolder } from "./paths.ts";

const ownerFormat = recordFormat(
  "isolation owner",
  1,
  v.object({
    adminDir: v.string(),
    engine: v.optional(v.string()),
    /** The files, from a home's top, that have been copied into any of the homes. */
    credentials: v.optional(v.array(v.string()), []),
  }),
);

const HELPERS = ["enter", "signal", "bridge.cjs", "message.cjs", "separate.cjs", "path/rimz"];
const OWNER_ONLY = { recursive: true, mode: 0o700 };

/** Whose folder this is, and which engine holds its container. It still answers once the tree is gone. */
export const readOwner = (folder: string) => ownerFormat.read(join(folder, "owner.json"));

export const ownerOf = (folder: string) => ownerFormat.tryRead(join(folder, "owner.json"));

export const runFolder = (adminDir: string, id: string) => join(stateFolder(adminDir), "entries", id);

export const makeRunFolder = (adminDir: string, id: string) => void mkdirSync(runFolder(adminDir, id), OWNER_ONLY);

export function makeStateFolder({ tree, agent, isolation }: ConfinedCommand, engine: string | undefined): void {
  const state = stateFolder(tree.adminDir);
  const home = join(homesFolder(tree.adminDir), homeName(agent?.kind));
  for (const folder of [home, portsFolder(tree.adminDir), cacheFolder(tree, isolation.settings)])
    mkdirSync(folder, OWNER_ONLY);
  const was = readOwner(state);
  const credentials = [
    ...new Set([...(was?.credentials ?? []), ...(agent?.["credential-files"] ?? []).map(belowHome)]),
  ];
  if (!was || was.engine !== engine || was.credentials.length < credentials.length)
    ownerFormat.write(join(state, "owner.json"), { adminDir: tree.adminDir, engine, credentials }, { durable: false });
}

/** An empty folder for the homes of a restored tree, which its first run will leave alone. */
export async function makeHomesFolder(adminDir: string): Promise<string> {
  await erase(stateFolder(adminDir));
  for (const folder of [homesFolder(adminDir), workFolder(adminDir)]) mkdirSync(folder, OWNER_ONLY);
  ownerFormat.write(join(stateFolder(adminDir), "owner.json"), { adminDir, credentials: [] });
  return homesFolder(adminDir);
}

/** Copied rather than mounted, because an engine in a virtual machine may not see where rimz is installed. */
export function installHelpers(adminDir: string): void {
  const bin = join(stateFolder(adminDir), "bin");
  mkdirSync(join(bin, "path"), OWNER_ONLY);
  for (const name of HELPERS)
    ensureText(join(bin, name), readFileSync(shippedPath("config/sandbox", name), "utf8"), { mode: 0o755 });
}

/** Copies the host files and folders that the program is told to read, and returns what renames them in its arguments. */
export function stageFiles({ tree, files = [] }: ConfinedCommand, id: string): (text: string) => string {
  const copies = files
    .filter((file) => !isInside(tree.path, file))
    .map((file, number) => ({ file, copy: join("files", `${number}-${basename(file)}`) }));
  for (const { file, copy } of copies)
    cpSync(realpathSync(file), join(runFolder(tree.adminDir, id), copy), { recursive: true });
  return (text) =>
    copies.reduce((renamed, { file, copy }) => renamed.replaceAll(file, () => join(INSIDE.entries, id, copy)), text);
}

/** Deletes a folder that a confined program wrote in, and may have made read-only. */
export async function erase(folder: string): Promise<void> {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    await runTool(["chmod", "-R", "u+rwX", folder]);
    rmSync(folder, { recursive: true, force: true });
  }
}

export function belowHome(written: string): string {
  const path = resolve(homedir(), expandHome(written));
  if (isInside(resolve(homedir()), dirname(path))) return relative(homedir(), path);
  throw new RimzError(
    "INVALID_CONFIG",
    `the credential file ${written} is not in the home folder`,
    "write it as ~/PATH in the agent's kind",
  );
}

export function writeOwnerOnly(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), OWNER_ONLY);
  writeFileSync(path, content, { mode: 0o600 });
}
