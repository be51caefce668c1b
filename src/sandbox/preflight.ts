// Everything that can go wrong with isolation is tried here, before a tree is made.
import { RimzError, toRimzError } from "../base/errors.ts";
import { shortPath } from "../base/paths.ts";
import { type Reporter, silent } from "../base/reporter.ts";
import type { IsolationSettings } from "../config/tables/isolation.ts";
import { findBubblewrap } from "./bubblewrap/sandbox.ts";
import { type IsolationChoice, labelIsolation } from "./choice.ts";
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

export interface IsolationCheck {
  name: string;
  ok: boolean;
  detail: string;
  fix: string | null;
}

/** The row of `doctor` for one choice. It builds and changes nothing. */
export async function checkIsolation(choice: IsolationChoice, settings: IsolationSettings): Promise<IsolationCheck> {
  const row = { name: "isolation", detail: labelIsolation(choice) };
  try {
    const isolation = await prepareIsolation(choice, { settings, reporter: silent, inTree: true, dryRun: true });
    const detail = isolation.mode === "host" ? row.detail : `${row.detail}, with ${programOf(isolation)}`;
    return { ...row, ok: true, detail, fix: null };
  } catch (error) {
    const { message, hint } = toRimzError(error);
    return { ...row, ok: false, detail: `${row.detail}: ${message}`, fix: hint };
  }
}

function programOf(isolation: Isolated): string {
  return isolation.mode === "sandbox" ? isolation.bubblewrap : isolation.runtime.program;
}
