import { RimzError } from "../base/errors.ts";
import { ISOLATION_MODES } from "../config/tables/isolation.ts";
import type { IsolationFlags } from "../sandbox/choice.ts";
import type { Flag, FlagValues } from "./command.ts";

export const ISOLATION_FLAGS = {
  isolation: {
    describe: "Confine what runs to its tree: host, sandbox or docker",
    value: "MODE",
    complete: ISOLATION_MODES,
  },
  template: { describe: "The container template, for docker isolation", value: "NAME", complete: "template" },
  firewall: { describe: "Let confined programs reach only the allowed hosts" },
  "no-firewall": { describe: "Let confined programs reach other hosts too" },
} as const satisfies Record<string, Flag>;

export function isolationFlags(flags: FlagValues<typeof ISOLATION_FLAGS>): IsolationFlags {
  const { isolation: mode, template, firewall, "no-firewall": noFirewall } = flags;
  if (firewall && noFirewall)
    throw new RimzError("USAGE", "--firewall and --no-firewall do not go together", "leave one out");
  return { mode, template, firewall: firewall || (noFirewall ? false : undefined) };
}
