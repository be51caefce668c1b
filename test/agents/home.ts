import { onTestFinished, vi } from "vitest";
import { loadCatalog } from "../../src/agents/catalog.ts";
import { resolveLayout } from "../../src/agents/resolved-layout.ts";
import { silent } from "../../src/base/reporter.ts";
import { loadConfig } from "../../src/config/load.ts";

/** The catalog that this process would have in the world's home, with this config. */
export async function catalogOf(world, toml = "") {
  world.config(toml);
  for (const name of ["HOME", "PATH"]) vi.stubEnv(name, world.env[name]);
  for (const name of ["RIMZ_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  return loadCatalog(await loadConfig(undefined, silent), silent);
}

export async function agentOf(world, name, toml = "") {
  return resolveLayout(await catalogOf(world, toml), name).members[0].program.agent;
}
