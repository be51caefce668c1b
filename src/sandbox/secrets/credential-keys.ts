// An agent keeps its login in the same files as its MCP servers' tokens and other projects' settings.
// A copy holds only the keys that are named, so whatever a later version adds stays outside.
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import stripJsonComments from "strip-json-comments";
import { isInside } from "../../base/paths.ts";
import { isTable } from "../../config/shape.ts";

type Table = Record<string, unknown>;

const FORMATS = {
  JSON: {
    parse: (text: string): unknown => JSON.parse(stripJsonComments(text, { trailingCommas: true })),
    format: (table: Table) => `${JSON.stringify(table, null, 2)}\n`,
  },
  TOML: {
    parse: (text: string): unknown => parseToml(text, { integersAsBigInt: true }),
    format: (table: Table) => stringifyToml(table, { numbersAsFloat: true }),
  },
};

export const formatNameOf = (file: string) => (file.endsWith(".toml") ? "TOML" : "JSON");

/**
 * `text` with only the `keys`, or undefined if it cannot be read. A key is a dotted path, in which `*` ends a prefix
 * and `{project}` is a folder that holds the main checkout or the tree.
 */
export function keepKeys(
  file: string,
  text: string,
  keys: readonly string[],
  checkouts: [main: string, tree: string],
): string | undefined {
  // A file of one word has no keys: it is the login.
  if (keys.includes("*") || /^[\w.+/-]*\s*$/.test(text)) return text;
  const { parse, format } = FORMATS[formatNameOf(file)];
  const isNamed = (step: string, key: string) => {
    if (step === "{project}") return checkouts.some((checkout) => isInside(key, checkout));
    return step.endsWith("*") ? key.startsWith(step.slice(0, -1)) : key === step;
  };
  const pick = (table: Table, paths: string[][]): Table => {
    const kept = Object.entries(table).flatMap(([key, value]) => {
      const rests = paths.filter(([step = ""]) => isNamed(step, key)).map((path) => path.slice(1));
      if (holdsNoSecret(value) || rests.some((rest) => rest.length === 0)) return [[key, value]];
      return rests.length > 0 && isTable(value) ? [[key, pick(value, rests)]] : [];
    });
    const picked: Table = Object.fromEntries(kept);
    // On the host an agent trusts a tree as it does the main checkout. Inside, it cannot tell that they belong together.
    const [main, tree] = checkouts;
    return picked[main] ? { [tree]: picked[main], ...picked } : picked;
  };
  try {
    const whole = parse(text);
    return isTable(whole)
      ? format(
          pick(
            whole,
            keys.map((key) => key.split(".")),
          ),
        )
      : undefined;
  } catch {
    return undefined;
  }
}

/** The URLs that an agent's settings give for its API, as in `base_url = "…"` or `"baseURL": "…"`. */
export function apiUrlsIn(text: string): string[] {
  const active = text.replace(/^\s*(#|\/\/).*/gm, "");
  const settings = active.matchAll(/(?:base_?url|api[-_]base)["']?\s*[:=]\s*["']?(https?:\/\/[^\s"']+)/gi);
  return [...settings].map(([, url = ""]) => url);
}

const holdsNoSecret = (value: unknown) => ["boolean", "number", "bigint"].includes(typeof value);
