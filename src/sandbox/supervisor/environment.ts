// A shell's environment is full of other tools' secrets, so variables get in by name alone.
import { join } from "node:path";
import type { ConfinedCommand } from "../confine.ts";
import type { Environment } from "../isolator.ts";
import { authorityOf, type HostRule, parseHost } from "../network/hosts.ts";
import { bypassedHosts } from "../network/serve.ts";
import { networkOf } from "../network/sharing.ts";
import { homeInside, INSIDE } from "../paths.ts";
import { apiUrlsIn } from "../secrets/credential-keys.ts";

const DISPLAY = ["TERM", "TERM_PROGRAM*", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "LANG", "LANGUAGE", "LC_*", "TZ"];
const IDENTITY = ["USER", "LOGNAME", "GIT_AUTHOR_*", "GIT_COMMITTER_*"];
const HARMLESS = [...DISPLAY, ...IDENTITY, "EDITOR", "VISUAL", "PAGER", "CI", "RIMZ_*"];
const PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];

const CACHES = {
  XDG_CACHE_HOME: "",
  npm_config_cache: "npm",
  pnpm_config_store_dir: "pnpm",
  YARN_GLOBAL_FOLDER: "yarn-berry",
  BUN_INSTALL_CACHE_DIR: "bun",
  CARGO_HOME: "cargo",
  GOMODCACHE: "go-modules",
};

export function confinedEnvironment(command: ConfinedCommand, runId: string, listed: HostRule[]): Environment {
  const { isolation, agent, variables = [] } = command;
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(INSIDE.cache, folder)]);
  return {
    ...Object.fromEntries(caches),
    ...variablesNamed([
      ...HARMLESS,
      ...isolation.settings["pass-env"],
      ...(agent?.["credential-variables"] ?? []),
      ...variables,
    ]),
    ...(networkOf(isolation) === "own" ? ownNetworkVariables(command, listed) : variablesNamed(PROXY)),
    ...(agent?.["home-variable"] && { [agent["home-variable"]]: undefined }),
    HOME: homeInside(agent?.kind),
    RIMZ_ENTRY: join(INSIDE.entries, runId),
    RIMZ_ISOLATION: isolation.mode,
  };
}

/** The configured hosts, and the agent's API wherever its variables or `settingsUrls` point that. */
export function listedHosts({ isolation, agent, variables = [] }: ConfinedCommand, settingsUrls: string[]): HostRule[] {
  const variableUrls = Object.entries(
    variablesNamed(agent ? [...(agent["credential-variables"] ?? []), ...variables] : []),
  ).flatMap(
    // A variable may hold a whole config, as opencode's does.
    ([name, value = ""]) => (/_(BASE_URL|API_BASE)$/.test(name) ? value : apiUrlsIn(value)),
  );
  const endpoints = [...variableUrls, ...settingsUrls]
    .filter((url) => URL.canParse(url))
    .map((url) => authorityOf(new URL(url)));
  return [...isolation.settings["allow-hosts"], ...(agent?.["api-hosts"] ?? []), ...endpoints].flatMap(
    (authority) => parseHost(authority) ?? [],
  );
}

/** config/sandbox/enter adds the proxy's address, which only it knows. */
function ownNetworkVariables({ isolation }: ConfinedCommand, listed: HostRule[]): Environment {
  const direct = bypassedHosts(listed).join();
  return {
    NO_PROXY: direct,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: "1",
    ...(isolation.firewall && { RIMZ_FIREWALL: "on" }),
  };
}

function variablesNamed(patterns: readonly string[]): Environment {
  const isNamed = (name: string) =>
    patterns.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isNamed(name)));
}
