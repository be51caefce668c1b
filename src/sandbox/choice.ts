// A tree's first launch decides how it is confined. Later ones follow it, unless the config has since asked for more.
import * as v from "valibot";
import { oneOf, RimzError } from "../base/errors.ts";
import { recordFormat } from "../base/records.ts";
import { ENGINES, ISOLATION_MODES, type IsolationSettings } from "../config/tables/isolation.ts";
import { choicePath, withIsolationLock } from "./paths.ts";

export type IsolationMode = (typeof ISOLATION_MODES)[number];

export interface IsolationChoice {
  mode: IsolationMode;
  template: string | null;
  firewall: boolean;
  engine?: (typeof ENGINES)[number];
  /** What a flag turned down, and the config therefore cannot add. */
  declined?: "isolation" | "firewall";
}

export interface IsolationFlags {
  mode?: string;
  template?: string;
  firewall?: boolean;
}

export const choiceFormat = recordFormat(
  "isolation record",
  1,
  v.object({
    mode: v.string(),
    template: v.nullable(v.string()),
    firewall: v.boolean(),
    engine: v.optional(v.picklist(ENGINES)),
    declined: v.optional(v.picklist(["isolation", "firewall"])),
  }),
);

/** What the tree at `adminDir` recorded, with what the config now adds; else the flags; else the config. */
export function chooseIsolation(
  flags: IsolationFlags,
  settings: IsolationSettings,
  adminDir?: string,
): IsolationChoice {
  const asked =
    flags.mode === undefined ? undefined : oneOf(ISOLATION_MODES, flags.mode, "isolation mode", "--isolation");
  const recorded = adminDir === undefined ? undefined : readIsolation(adminDir);
  const declined =
    asked === "host" ? "isolation" : (recorded?.declined ?? (flags.firewall === false ? "firewall" : undefined));
  const isNewlyConfined = recorded?.mode === "host" && settings.mode !== "host" && declined !== "isolation";
  if (recorded && !isNewlyConfined) {
    const firewall = recorded.firewall || (recorded.mode !== "host" && settings.firewall && !declined);
    return requireSameChoice(flags, { ...recorded, firewall, declined });
  }

  const mode = asked ?? settings.mode;
  if (flags.template !== undefined && mode !== "docker")
    throw new RimzError("USAGE", "--template is for containers", "add --isolation docker");
  if (flags.firewall && mode === "host")
    throw new RimzError("USAGE", "the firewall needs isolation", "add --isolation sandbox or --isolation docker");
  return {
    mode,
    template: mode === "docker" ? (flags.template ?? settings.template) : null,
    firewall: mode !== "host" && (flags.firewall ?? settings.firewall),
    declined,
  };
}

/** Undefined until the tree's first launch. Throws rather than guess at a record that it does not understand. */
export function readIsolation(adminDir: string): IsolationChoice | undefined {
  const record = choiceFormat.read(choicePath(adminDir));
  if (!record) return undefined;
  const mode = ISOLATION_MODES.find((known) => known === record.mode);
  if (mode) return { ...record, mode };
  throw new RimzError(
    "ISOLATION_MISMATCH",
    `this tree records the unknown isolation mode \`${record.mode}\``,
    `set "mode" in ${choicePath(adminDir)} to one of ${ISOLATION_MODES.join(", ")}, or upgrade rimz`,
  );
}

export function isConfined({ adminDir }: { adminDir: string }): boolean {
  return (readIsolation(adminDir)?.mode ?? "host") !== "host";
}

/** A record only ever gets stricter, whichever of two launches comes first. */
export async function recordIsolation(
  adminDir: string,
  { mode, template, firewall, engine, declined }: IsolationChoice,
): Promise<void> {
  await withIsolationLock(adminDir, () => {
    const recorded = readIsolation(adminDir);
    if (recorded && recorded.mode !== "host")
      requireSameChoice({ mode, template: template ?? undefined, firewall: firewall ? undefined : false }, recorded);
    if (recorded?.mode !== mode || recorded.firewall !== firewall || (declined && declined !== recorded.declined))
      choiceFormat.write(choicePath(adminDir), { mode, template, firewall, engine, declined });
  });
}

/** A few words for a list, such as `docker (node), firewall`. */
export function labelIsolation({ mode, template, firewall }: IsolationChoice): string {
  return `${mode}${template ? ` (${template})` : ""}${firewall ? ", firewall" : ""}`;
}

function requireSameChoice({ mode, template, firewall }: IsolationFlags, recorded: IsolationChoice): IsolationChoice {
  const conflict = [
    mode !== undefined && mode !== recorded.mode && `--isolation ${mode}`,
    template !== undefined && template !== recorded.template && `--template ${template}`,
    firewall !== undefined && firewall !== recorded.firewall && (firewall ? "--firewall" : "--no-firewall"),
  ].find(Boolean);
  if (!conflict) return recorded;
  throw new RimzError(
    "ISOLATION_MISMATCH",
    `${conflict} conflicts with this tree's isolation: ${labelIsolation(recorded)}`,
    "leave the flag out to keep the tree's choice, or launch into a new tree",
  );
}
