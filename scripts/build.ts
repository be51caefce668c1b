import { rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
// Bundles the programs into dist/js. Each command is a chunk of its own, so a run loads only what it uses.
import { commandFiles, sourcesIn } from "./sources.ts";

const programs = sourcesIn("src")
  .filter((file) => file.endsWith(".entry.ts"))
  .map((file) => ({ in: `src/${file}`, out: basename(file, ".entry.ts") }));

rmSync("dist/js", { recursive: true, force: true });
await build({
  entryPoints: [...programs, { in: "src/index.ts", out: "index" }],
  outdir: "dist/js",
  bundle: true,
  splitting: true,
  // Inlines constants across modules, which the terminal's parser gains from. Names and lines stay readable.
  minifySyntax: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["node-pty"],
  define: { COMMAND_FILES: JSON.stringify(commandFiles()) },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
