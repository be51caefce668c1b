// A shell's environment is full of other tools' secrets, so variables get in by name alone.
import { join } from "node:path";
import type { Plan } from "./confine.ts";
import type { Environment } from "./enclosure.ts";
import { bypassedHosts } from "./firewall.ts";
import { homeName, INSIDE } from "./site.ts";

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

export function confinedEnvironment(plan: Plan, entryId: string): Environment {
  const { isolation, agent, variables = [] } = plan;
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(INSIDE.cache, folder)]);
  return {
    ...Object.fromEntries(caches),
    ...variablesNamed([...HARMLESS, ...isolation.settings["pass-env"], ...(agent?.variables ?? []), ...variables]),
    ...(isolation.firewall ? firewallVariables(plan) : variablesNamed(PROXY)),
    ...(agent?.homeVariable && { [agent.homeVariable]: undefined }),
    HOME: join(INSIDE.homes, homeName(agent?.kind)),
    RIMZ_ENTRY: join(INSIDE.entries, entryId),
    RIMZ_ISOLATION: isolation.mode,
  };
}

/** What the firewall lets this program reach: the configured hosts, and its API wherever the user has pointed that. */
export function reachableHosts({ isolation, agent, variables = [] }: Plan): string[] {
  const endpoints = Object.entries(variablesNamed(agent ? [...agent.variables, ...variables] : []))
    .filter(([name, value = ""]) => /_(BASE_URL|API_BASE)$/.test(name) && URL.canParse(value))
    .map(([, value = ""]) => new URL(value).host);
  return [...isolation.settings["allow-hosts"], ...(agent?.apiHosts ?? []), ...endpoints];
}

/** config/sandbox/enter adds the proxy's address, which only it knows. */
function firewallVariables(plan: Plan): Environment {
  const direct = bypassedHosts(reachableHosts(plan)).join();
  return { RIMZ_FIREWALL: "on", NO_PROXY: direct, no_proxy: direct, NODE_USE_ENV_PROXY: "1" };
}

function variablesNamed(patterns: readonly string[]): Environment {
  const isNamed = (name: string) =>
    patterns.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isNamed(name)));
}
