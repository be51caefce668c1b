import { join } from "node:path";
import * as v from "valibot";
import { toRimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import { table } from "./setting.ts";
import { agentTables } from "./tables/agents.ts";
import { isolationTable } from "./tables/isolation.ts";
import { poolTable } from "./tables/pool.ts";
import { roomTable } from "./tables/room.ts";
import { swarmTable } from "./tables/swarm.ts";
import { LONGEST_RESTORE_DAYS, worktreeTable } from "./tables/worktree.ts";
import { readToml } from "./toml.ts";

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

/** The machine's config with defaults filled in. Throws INVALID_CONFIG. */
export async function loadConfig(reporter: Reporter): Promise<Config> {
  return (await readToml(configPath(), ConfigSchema, reporter)) ?? defaultConfig();
}

/** For commands that must work even when the config does not, such as listing and removing. */
export async function loadConfigOrDefaults(reporter: Reporter): Promise<Config> {
  try {
    return await loadConfig(reporter);
  } catch (error) {
    reporter.warn(`${toRimzError(error).message}; going on with the default settings`);
    // The user may have asked to keep removals for longer than the default, so none expires on a guess.
    return v.parse(ConfigSchema, { agents: { worktree: { "restore-days": LONGEST_RESTORE_DAYS } } });
  }
}
