import { join } from "node:path";
import * as v from "valibot";
import { toRimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import { table } from "./setting.ts";
import { isTable, keyName, type UnknownKey, unknownKeys } from "./shape.ts";
import { agentTables } from "./tables/agents.ts";
import { isolationTable } from "./tables/isolation.ts";
import { poolTable } from "./tables/pool.ts";
import { roomTable } from "./tables/room.ts";
import { swarmTable } from "./tables/swarm.ts";
import { LONGEST_RESTORE_DAYS, worktreeTable } from "./tables/worktree.ts";
import { readSource, readToml } from "./toml.ts";

export const ConfigSchema = v.object({
  agents: table({ worktree: worktreeTable, ...agentTables }, "What rimz launches, and where."),
  room: roomTable,
  pool: poolTable,
  swarm: swarmTable,
  isolation: isolationTable,
});

export type Config = v.InferOutput<typeof ConfigSchema>;

export function configPath(): string {
  return join(rimzHome(), "config.toml");
}

export function defaultConfig(): Config {
  return v.parse(ConfigSchema, {});
}

/** The settings that decide what is deleted, at the values that delete least. */
const CAUTIOUS = { regenerable: [], "restore-days": LONGEST_RESTORE_DAYS };

/** The machine's config with defaults filled in. Throws INVALID_CONFIG. */
export async function loadConfig(reporter: Reporter): Promise<Config> {
  return (await readToml(configPath(), ConfigSchema, reporter, withoutGuesses)) ?? defaultConfig();
}

/** For commands that must work even when the config does not, such as listing and removing. */
export async function loadConfigOrDefaults(reporter: Reporter): Promise<Config> {
  try {
    return await loadConfig(reporter);
  } catch (error) {
    const worktree = intactWorktreeTable();
    const meanwhile = worktree ? "only [agents.worktree]" : "the default settings, saving even regenerable folders";
    reporter.warn(`${toRimzError(error).message}; going on with ${meanwhile}`);
    return v.parse(ConfigSchema, { agents: { worktree: worktree ?? CAUTIOUS } });
  }
}

/** A key that rimz does not know may be one of the cautious ones, misspelt or misplaced, so their defaults do not apply. */
function withoutGuesses(data: Record<string, unknown>): Record<string, unknown> {
  const mayBeMeant = ({ table, key }: UnknownKey) =>
    key in CAUTIOUS || ["", "agents", "agents.worktree"].includes(keyName(table));
  const { agents = {} } = data;
  const { worktree = {} } = isTable(agents) ? agents : {};
  if (!isTable(agents) || !isTable(worktree) || !unknownKeys(ConfigSchema, data).some(mayBeMeant)) return data;
  return { ...data, agents: { ...agents, worktree: { ...CAUTIOUS, ...worktree } } };
}

/** The table as written, if the config's mistake lies elsewhere. */
function intactWorktreeTable(): unknown {
  try {
    const { agents } = withoutGuesses(readSource(configPath())?.data ?? {});
    return isTable(agents) && agents.worktree && v.is(worktreeTable, agents.worktree) ? agents.worktree : undefined;
  } catch {
    return undefined;
  }
}
