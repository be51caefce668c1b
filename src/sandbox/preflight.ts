// Everything that can go wrong with isolation is tried here, before a tree is made.
import { RimzError } from "../base/errors.ts";
import { shortPath } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import type { IsolationSettings } from "../config/tables/isolation.ts";
import { findBubblewrap } from "./bubblewrap/sandbox.ts";
import type { IsolationChoice } from "./choice.ts";
import type { Isolated, Isolation } from "./confine.ts";
import { buildImage, findEngine, hasImage } from "./docker/engine.ts";
import { openTemplate } from "./docker/templates.ts";
import { networkOf } from "./network/sharing.ts";

interface PrepareOptions {
  settings: IsolationSettings;
  reporter: Reporter;
  /** Whether the launch goes into a marked tree. */
  inTree: boolean;
  dryRun?: boolean;
}

export async function prepareIsolation(
  choice: IsolationChoice,
  { settings, reporter, inTree, dryRun }: PrepareOptions,
): Promise<Isolation> {
  const { mode } = choice;
  if (mode === "host") return { ...choice, mode };
  if (!inTree) {
    throw new RimzError(
      "USAGE",
      `${mode} isolation confines a launch to a tree of rimz's, and this launch has none`,
      "add -w to make one, or --isolation host to run unconfined",
    );
  }
  if (mode === "sandbox") return { ...choice, mode, settings, bubblewrap: await findBubblewrap() };

  const recipe = openTemplate(choice.template ?? settings.template);
  const runtime = await findEngine(choice.engine ?? settings.engine);
  if (!dryRun && !(await hasImage(runtime, recipe))) {
    reporter.step(`building the image of template ${recipe.name}`);
    await buildImage(runtime, recipe);
  }
  return { ...choice, mode, settings, engine: runtime.name, runtime, recipe };
}

const NETWORK_LABELS = {
  own: "its own, with this machine reachable only where listed",
  host: "shared with this machine",
  template: "as the template says",
};

/** The lines that `--dry-run` prints. */
export function describeIsolation(isolation: Isolation): string[] {
  if (isolation.mode === "host") return ["isolation: host"];
  const reachable = ["the agent's API", ...isolation.settings["allow-hosts"]].join(", ");
  return [
    `isolation: ${isolation.mode}, with ${programOf(isolation)}`,
    ...(isolation.mode === "docker"
      ? [`template: ${isolation.recipe.name} (${shortPath(isolation.recipe.path)}), as image ${isolation.recipe.image}`]
      : []),
    isolation.firewall ? `firewall: on; reachable: ${reachable}` : "firewall: off",
    ...(isolation.firewall ? [] : [`network: ${NETWORK_LABELS[networkOf(isolation)]}`]),
  ];
}

export function programOf(isolation: Isolated): string {
  return isolation.mode === "sandbox" ? isolation.bubblewrap : isolation.runtime.program;
}
