// What `.rimz.toml` may not set even once it is accepted: anything that gives a confined program more reach, and the
// machines that rimz logs in to.
import { isDeepStrictEqual } from "node:util";
import { isTable, keyName, type KeyPath, type Shape, shapeAt, type Table, unwrap, valueAt } from "./shape.ts";
import type { KindSettings } from "./tables/agents.ts";
import type { IsolationSettings } from "./tables/isolation.ts";

/** These only shape a command line. The others name files, variables or hosts of this machine. */
const HARMLESS_KIND_KEYS: (keyof KindSettings)[] = [
  "prompt",
  "model",
  "modes",
  "headless",
  "headless-prompt",
  "system-prompt",
  "system-prompt-file",
  "slow-start",
  "echoes",
  "files",
  "start",
  "resume",
  "resume-unknown",
  "conversation-flags",
  "tag",
  "system-prompt-form",
  "tools",
  "briefing",
  "note",
];

/** Variables reach the supervisor, which runs on the host, and can open the firewall. The file could be any secret. */
const REACHING_PROFILE_KEYS = ["env", "append-system-prompt-file"];

/** `data` without the keys that could loosen the machine's `isolation`, and their names. */
export function withinLimits(schema: Shape, data: Table, isolation: IsolationSettings) {
  const ignored = new Set<string>();
  const keepOf = (table: Table, above: KeyPath): Table => {
    const entries = Object.entries(table).flatMap(([key, value]) => {
      const path = [...above, key];
      const shape = shapeAt(schema, path);
      if (!shape) return [];
      // The schema takes a list or a date for an empty table, which would replace the user's own.
      const isMisshapen = Boolean(unwrap(shape).entries ?? unwrap(shape).value) && !isTable(value);
      if (!isMisshapen && !couldLoosen(path, value, isolation)) return [[key, keep(value, path)]];
      ignored.add(keyName(path));
      return [];
    });
    return Object.fromEntries(entries);
  };
  const keep = (value: unknown, path: KeyPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => keep(item, [...path, index]));
    return isTable(value) ? keepOf(value, path) : value;
  };
  return { data: keepOf(data, []), ignored: [...ignored] };
}

function couldLoosen(path: KeyPath, value: unknown, isolation: IsolationSettings): boolean {
  const [table, group, , key] = path;
  if (table === "remote") return group !== undefined;
  if (table === "isolation") return group !== undefined && !isAsStrict(group, value, valueAt(isolation, [group]));
  if (table !== "agents" || key === undefined) return false;
  if (group === "profiles" || group === "teams") return REACHING_PROFILE_KEYS.some((name) => name === path.at(-1));
  if (group !== "kinds") return false;
  // A sandbox is shown the folder of a program that is named by its path.
  if (key === "command")
    return !/^[\w.+-]+$/.test(String(Array.isArray(value) ? value[0] : String(value).split(" ")[0]));
  return !HARMLESS_KIND_KEYS.some((name) => name === key);
}

function isAsStrict(key: KeyPath[number], value: unknown, own: unknown): boolean {
  if (isDeepStrictEqual(value, own)) return true;
  if (key === "mode") return own === "host";
  if (key === "firewall") return value === true;
  if (key === "host-network" || key === "shared-cache") return value === false;
  return Array.isArray(value) && Array.isArray(own) && value.every((item) => own.includes(item));
}
