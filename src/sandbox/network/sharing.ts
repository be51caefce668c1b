import type { IsolationSettings } from "../../config/tables/isolation.ts";
import type { Template } from "../docker/templates.ts";

interface NetworkChoice {
  firewall: boolean;
  settings: IsolationSettings;
  recipe?: Template;
}

/** Whose network a confined program is in. Only in its `own` does it need the proxy. */
export function networkOf({ firewall, settings, recipe }: NetworkChoice): "own" | "host" | "template" {
  if (firewall) return "own";
  if (recipe?.runArgs.some((flag) => /^--net(work)?(=|$)/.test(flag))) return "template";
  return settings["host-network"] ? "host" : "own";
}
