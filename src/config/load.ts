import { distance } from "fastest-levenshtein";
import * as v from "valibot";
import { toRimzError } from "../base/errors.ts";
import { type Reporter, silent } from "../base/reporter.ts";
import { configPath, repositoryFile, type RepositoryPaths } from "./files.ts";
import { acceptedText, describeUnaccepted, projectFilePath } from "./project-file.ts";
import { withinLimits } from "./project-limits.ts";
import { table } from "./setting.ts";
import { isTable, keyName, type KeyPath, type Table, type UnknownKey, unknownKeys, valueAt } from "./shape.ts";
import { agentTables } from "./tables/agents.ts";
import { checkTable } from "./tables/check.ts";
import { ISOLATION_MODES, isolationTable } from "./tables/isolation.ts";
import { remoteTable } from "./tables/remote.ts";
import { roomTable } from "./tables/room.ts";
import { poolTable, swarmTable, tasksTable } from "./tables/unattended.ts";
import { LONGEST_RESTORE_DAYS, worktreeTable } from "./tables/worktree.ts";
import { checkSource, parseSource, readSource, type Source } from "./toml.ts";

export const ConfigSchema = v.object({
  agents: table({ worktree: worktreeTable, ...agentTables }, "What rimz launches, and where."),
  check: checkTable,
  room: roomTable,
  remote: remoteTable,
  pool: poolTable,
  tasks: tasksTable,
  swarm: swarmTable,
  isolation: isolationTable,
});

/** `project` is `.rimz.toml` as it was accepted, and `repo` the user's own settings for the repository. */
export interface Layer {
  name: "machine" | "project" | "repo";
  path: string;
  data: Table;
}

/** The settings in force, and the layers above the defaults that they came from. Later layers win, key by key. */
export type Config = v.InferOutput<typeof ConfigSchema> & { layers: Layer[] };

export function defaultConfig(): Config {
  return configOf([]);
}

/** The settings that decide what is deleted, at the values that delete least. */
const CAUTIOUS = { regenerable: [], "restore-days": LONGEST_RESTORE_DAYS };

const CONFINING_MODES = ISOLATION_MODES.filter((mode) => mode !== "host");

/** The settings of `repo`, or the machine's alone outside any. Throws INVALID_CONFIG. */
export function loadConfig(repo: RepositoryPaths | undefined, reporter: Reporter): Promise<Config> {
  return readLayers(repo, reporter, { lenient: false });
}

/** For commands that must work even when the config does not, such as listing and removing. */
export function loadConfigOrDefaults(repo: RepositoryPaths | undefined, reporter: Reporter): Promise<Config> {
  return readLayers(repo, reporter, { lenient: true });
}

/** What the settings would be if `text` were accepted as `.rimz.toml`. It warns of the keys there that would not count. */
export async function previewConfig(repo: RepositoryPaths, text: string | undefined, reporter: Reporter) {
  const { layers } = await loadConfigOrDefaults(repo, silent);
  const named = (name: Layer["name"]) => layers.filter((layer) => layer.name === name);
  const path = projectFilePath(repo);
  const asked = await checkedData(parseSource(path, text ?? ""), reporter);
  const { data, ignored } = withinLimits(ConfigSchema, asked, configOf(named("machine")).isolation);
  for (const key of ignored)
    reporter.warn(
      `${key} is ignored, since it could ${key.startsWith("remote") ? "log in to other machines" : "loosen isolation"}; only you can set it, with \`rimz config set --repo\``,
    );
  return configOf([...named("machine"), { name: "project", path, data }, ...named("repo")]);
}

/** The layer that gave the value at `path`, unless that is a default. */
export function layerOf({ layers }: Config, path: KeyPath): Layer | undefined {
  return layers.findLast(({ data }) => valueAt(data, path) !== undefined);
}

async function readLayers(repo: RepositoryPaths | undefined, reporter: Reporter, { lenient }: { lenient: boolean }) {
  const layers: Layer[] = [];
  const add = async (name: Layer["name"], read: () => Source | undefined) => {
    let source: Source | undefined;
    let data: Table | undefined;
    try {
      source = read();
      data = source && (await checkedData(source, reporter));
    } catch (error) {
      if (!lenient) throw error;
      data = salvage(source, error, reporter);
    }
    if (data && name === "project") data = withinLimits(ConfigSchema, data, configOf(layers).isolation).data;
    if (data) layers.push({ name, path: source?.path ?? "", data });
  };

  await add("machine", () => readSource(configPath()));
  if (!repo) return configOf(layers);
  await add("project", () => {
    const text = acceptedText(repo);
    const unaccepted = describeUnaccepted(repo, text);
    if (unaccepted) reporter.warn(unaccepted);
    return text === undefined ? undefined : parseSource(projectFilePath(repo), text);
  });
  await add("repo", () => {
    const path = repositoryFile(repo, "config.toml");
    return path === undefined ? undefined : readSource(path);
  });
  return configOf(layers);
}

function configOf(layers: Layer[]): Config {
  return { ...v.parse(ConfigSchema, layers.map(({ data }) => data).reduce(overlay, {})), layers };
}

/** Tables are joined. Anything else, a list too, is replaced. */
function overlay(lower: Table, upper: Table): Table {
  const joined = Object.entries(upper).map(([key, value]) => {
    const below = valueAt(lower, [key]);
    return [key, isTable(below) && isTable(value) ? overlay(below, value) : value];
  });
  return { ...lower, ...Object.fromEntries(joined) };
}

async function checkedData(source: Source, reporter: Reporter): Promise<Table> {
  await checkSource(source, ConfigSchema, reporter, mayAskForIsolation);
  return withoutGuesses(source.data);
}

/** What stands in for a broken layer: its table of trees if the mistake lies elsewhere, and otherwise caution. */
function salvage(source: Source | undefined, error: unknown, reporter: Reporter): Table {
  const written = valueAt(source?.data, ["agents", "worktree"]);
  const worktree: Table | undefined = isTable(written) && v.is(worktreeTable, written) ? written : undefined;
  const meanwhile = worktree ? "only [agents.worktree]" : "the default settings";
  const caution = worktree?.regenerable ? "" : ", saving even regenerable folders";
  reporter.warn(`${toRimzError(error).message}; going on with ${meanwhile}${caution}`);
  return { agents: { worktree: { ...CAUTIOUS, ...worktree } } };
}

/** A key that rimz does not know may be one of the cautious ones, misspelt or misplaced, so their defaults do not apply. */
function withoutGuesses(data: Table): Table {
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
