import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import * as v from "valibot";
import { toRimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import { table } from "./setting.ts";
import { isTable, keyName, type UnknownKey, unknownKeys } from "./shape.ts";
import { agentTables } from "./tables/agents.ts";
import { ISOLATION_MODES, isolationTable } from "./tables/isolation.ts";
import { roomTable } from "./tables/room.ts";
import { poolTable, swarmTable } from "./tables/unattended.ts";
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

const CONFINING_MODES = ISOLATION_MODES.filter((mode) => mode !== "host");

/** The machine's config with defaults filled in. Throws INVALID_CONFIG. */
export async function loadConfig(reporter: Reporter): Promise<Config> {
  return (
    (await readToml(configPath(), ConfigSchema, reporter, { amend: withoutGuesses, matters: mayAskForIsolation })) ??
    defaultConfig()
  );
}

/** For commands that must work even when the config does not, such as listing and removing. */
export async function loadConfigOrDefaults(reporter: Reporter): Promise<Config> {
  try {
    return await loadConfig(reporter);
  } catch (error) {
    const worktree = intactWorktreeTable();
    const meanwhile = worktree ? "only [agents.worktree]" : "the default settings";
    const caution = worktree?.regenerable ? "" : ", saving even regenerable folders";
    reporter.warn(`${toRimzError(error).message}; going on with ${meanwhile}${caution}`);
    return v.parse(ConfigSchema, { agents: { worktree: { ...CAUTIOUS, ...worktree } } });
  }
}

/** A key that rimz does not know may be one of the cautious ones, misspelt or misplaced, so their defaults do not apply. */
function withoutGuesses(data: Record<string, unknown>): Record<string, unknown> {
  const mayBeMeant = ({ table, key }: UnknownKey) =>
    resembles(key, Object.keys(CAUTIOUS)) || /^(agents(\.worktree(\..*)?)?)?$/.test(keyName(table));
  const { agents = {} } = data;
  const { worktree = {} } = isTable(agents) ? agents : {};
  if (!isTable(agents) || !isTable(worktree) || !unknownKeys(ConfigSchema, data).some(mayBeMeant)) return data;
  return { ...data, agents: { ...agents, worktree: { ...CAUTIOUS, ...worktree } } };
}

/** To ignore such a key would be to run an agent with more reach than its user believes. */
function mayAskForIsolation({ table, key, value }: UnknownKey): string | undefined {
  const speaksOfIsolation = (name: string, content: unknown): boolean =>
    resembles(name, ["isolation", "firewall", "allow-hosts", ...CONFINING_MODES]) ||
    CONFINING_MODES.some((mode) => mode === content) ||
    (isTable(content) && Object.entries(content).some(([inner, rest]) => speaksOfIsolation(inner, rest)));
  if (table[0] !== "isolation" && !speaksOfIsolation(key, value)) return undefined;
  return "correct or remove it: it may be meant to confine agents, which only the keys of [isolation] do";
}

function resembles(key: string, names: string[]): boolean {
  return names.some((name) => distance(key.toLowerCase(), name) <= name.length / 4);
}

/** The table as written, if the config's mistake lies elsewhere. */
function intactWorktreeTable(): Record<string, unknown> | undefined {
  try {
    const { agents } = readSource(configPath())?.data ?? {};
    return isTable(agents) && isTable(agents.worktree) && v.is(worktreeTable, agents.worktree)
      ? agents.worktree
      : undefined;
  } catch {
    return undefined;
  }
}
