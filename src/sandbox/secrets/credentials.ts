// The copies of its login that an agent is handed on the way in.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { isInside, shortPath } from "../../base/paths.ts";
import type { AgentAccess, ConfinedCommand } from "../confine.ts";
import { belowHome, runFolder, writeOwnerOnly } from "../state-folder.ts";
import { apiUrlsIn, formatNameOf, keepKeys } from "./credential-keys.ts";

/**
 * Copies the agent's credentials as they are now, and returns the API URLs that they name. config/sandbox/enter moves
 * them into its home from the inside, and deletes those that the host no longer has: the host never writes where an
 * agent could have laid a link.
 */
export function stageCredentials(command: ConfinedCommand, id: string): string[] {
  const folder = runFolder(command.tree.adminDir, id);
  const files = (command.agent?.["credential-files"] ?? []).map(belowHome);
  writeOwnerOnly(join(folder, "credentials.list"), files.map((file) => `${file}\n`).join(""));
  return files.flatMap((file) => {
    const copy = copyOf(command, file);
    if (copy === undefined) return [];
    writeOwnerOnly(join(folder, "credentials", file), copy);
    return apiUrlsIn(copy.toString());
  });
}

function copyOf({ agent, tree }: ConfinedCommand, file: string): Buffer | string | undefined {
  const source = sourceOf(file, agent);
  if (!existsSync(source)) return undefined;
  const content = readFileSync(source);
  const keys = Object.entries(agent?.["credential-keys"] ?? {}).flatMap(([written, named]) =>
    belowHome(written) === file ? [named] : [],
  );
  if (keys.length === 0) return content;
  const copy = keepKeys(file, new TextDecoder().decode(content), keys.flat(), [tree.root, tree.path]);
  if (copy !== undefined) return copy;
  throw new RimzError(
    "INVALID_CONFIG",
    `${shortPath(source)} is not a ${formatNameOf(file)} table, so the login in it cannot be told from other secrets`,
    "correct that file, or take it out of the kind's credential-files",
  );
}

/** Inside, the agent's folder is always in its usual place. A file that usually lies beside the folder moves into it. */
function sourceOf(file: string, agent: AgentAccess | undefined): string {
  const moved = agent?.["home-variable"] && process.env[agent["home-variable"]];
  if (!moved || !agent.home?.startsWith("~/")) return join(homedir(), file);
  const usual = belowHome(agent.home);
  return resolve(moved, isInside(usual, file) ? relative(usual, file) : basename(file));
}
