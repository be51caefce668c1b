import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
// Fails when a folder of src/ imports from one above it. The linter catches cycles inside a folder.
import { sourcesIn } from "./sources.ts";

const LAYERS = [
  "index.ts",
  "library",
  "cli",
  "swarm",
  "launch",
  "room",
  "terminal",
  "worktree",
  "sandbox",
  "agents",
  "forge",
  "layout",
  "git",
  "config",
  "base",
];

const layerOf = (file: string) => LAYERS.indexOf(file.split("/")[0] ?? "");

const faults = sourcesIn("src").flatMap((file) => {
  if (layerOf(file) < 0) return [`src/${file} is in no layer`];
  return [...readFileSync(join("src", file), "utf8").matchAll(/(?:from|import)\s*\(?"(\.[^"]*)"/g)]
    .map(([, specifier = ""]) => join(dirname(file), specifier))
    .filter((target) => !target.startsWith("..") && layerOf(target) < layerOf(file))
    .map((target) => `src/${file} imports upwards, from src/${target}`);
});

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
