import { ownProgram } from "../base/paths.ts";
import type { KindSettings } from "../config/tables/agents.ts";
import type { IsolationSettings } from "../config/tables/isolation.ts";
import type { IsolationChoice } from "./choice.ts";
import type { Engine } from "./docker/engine.ts";
import type { Template } from "./docker/templates.ts";
import type { LaunchPaths } from "./paths.ts";

export type Isolated = IsolationChoice & { settings: IsolationSettings } & (
    | { mode: "sandbox"; bubblewrap: string }
    | { mode: "docker"; runtime: Engine; recipe: Template }
  );

/** A choice that this machine has been seen to support. */
export type Isolation = (IsolationChoice & { mode: "host" }) | Isolated;

/** The keys of its kind that an agent needs in order to log in and think. */
export const ACCESS_KEYS = [
  "home",
  "home-variable",
  "credential-files",
  "credential-keys",
  "credential-variables",
  "api-hosts",
] as const;
export type AgentAccess = Pick<KindSettings, (typeof ACCESS_KEYS)[number]> & { kind: string };

export interface ConfinedProgram {
  argv: readonly string[];
  /** Whether it gets a terminal of its own, as in a pane. Otherwise it is cut off from the caller's. */
  terminal: boolean;
  agent?: AgentAccess;
  /** More variables to let in, such as a profile's. */
  variables?: readonly string[];
  /** Host files and folders that `argv` or the environment name. The program is pointed at copies. */
  files?: readonly string[];
}

export interface ConfinedCommand extends ConfinedProgram {
  isolation: Isolated;
  tree: LaunchPaths;
}

/**
 * The command line that runs `program` confined to its tree. Start it like the original, with the same environment and
 * folder. It holds no secret, and sets everything up afresh each time it runs.
 */
export function confine(isolation: Isolation, paths: LaunchPaths, { argv, ...program }: ConfinedProgram): string[] {
  if (isolation.mode === "host") return [...argv];
  const { name, path, adminDir, commonDir, root, links } = paths;
  const tree = { name, path, adminDir, commonDir, root, links };
  return [...ownProgram("confine"), JSON.stringify({ ...program, isolation, tree }), ...argv];
}
