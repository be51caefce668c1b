import { stringify } from "smol-toml";
import { shortPath } from "../../../base/paths.ts";
import { findKey } from "../../../config/change.ts";
import { dotted, inline } from "../../../config/edit.ts";
import { type Config, layerOf } from "../../../config/load.ts";
import { isTable, valueAt } from "../../../config/shape.ts";
import { command } from "../../command.ts";
import { printableLines } from "../../output.ts";

export default command({
  summary: "Print a setting, or all of them, as they are in force here",
  args: { key: { describe: "A dotted key or table", takes: "optional", complete: "config-key" } },
  flags: { "show-origin": { describe: "Say which layer gave each value" } },
  examples: [
    ["rimz config get agents.worktree.dir", "Where new trees go"],
    ["rimz config get pool --show-origin", "Which file set each key of a table"],
  ],
  async run({ args: { key }, flags, config: load }) {
    const config = await load();
    const { layers: _layers, ...settings } = config;
    const path = key === undefined ? [] : findKey(key).path;
    const value = valueAt(settings, path);
    const origins = originsOf(config, path, value);
    const data = { key: key ?? null, value: value ?? null, layer: isTable(value) ? null : (origins[0]?.layer ?? null) };
    const pagedAs = key === undefined ? "config" : undefined;
    if (!flags["show-origin"]) {
      const text = describe(value);
      return { data, pagedAs, text: text && process.stdout.isTTY ? printableLines(text) : text };
    }
    const lines = origins.map(
      ({ key, value, layer, path }) => `${key} = ${inline(value)}  # ${layer}${path ? `: ${shortPath(path)}` : ""}`,
    );
    return { data: { ...data, origins }, pagedAs, text: printableLines(lines.join("\n")) };
  },
});

interface Origin {
  key: string;
  value: unknown;
  layer: string;
  path: string | null;
}

function originsOf(config: Config, path: string[], value: unknown): Origin[] {
  if (isTable(value)) return Object.entries(value).flatMap(([key, inner]) => originsOf(config, [...path, key], inner));
  const layer = layerOf(config, path);
  return value === undefined
    ? []
    : [{ key: dotted(path), value, layer: layer?.name ?? "default", path: layer?.path ?? null }];
}

function describe(value: unknown): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  return isTable(value) ? stringify(value).trimEnd() : inline(value);
}
