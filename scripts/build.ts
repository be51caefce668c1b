// Builds each `NAME.entry.ts` into the program dist/js/NAME.js, and the library into dist/lib.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, type BuildOptions } from "esbuild";
import { codeCachePath } from "./code-cache.cjs";
import { commandFiles, sourcesIn } from "./sources.ts";

const programs = sourcesIn("src")
  .filter((file) => file.endsWith(".entry.ts"))
  .map((file) => ({ source: `src/${file}`, name: basename(file, ".entry.ts") }));

const common: BuildOptions = {
  bundle: true,
  // Inlines constants across modules, which the terminal's parser gains from. Names and lines stay readable.
  minifySyntax: true,
  platform: "node",
  target: "node20",
  external: ["node-pty"],
  logLevel: "warning",
};

rmSync("dist", { recursive: true, force: true });

await build({
  ...common,
  entryPoints: ["src/index.ts"],
  outdir: "dist/lib",
  format: "esm",
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});

// Node 20 has a code cache only for scripts, so each program becomes one function. What a command imports with
// `import()` is still evaluated only if it runs.
await build({
  ...common,
  entryPoints: programs.map(({ source, name }) => ({ in: source, out: `${name}.bundle` })),
  outdir: "dist/js",
  format: "cjs",
  supported: { "dynamic-import": false },
  define: {
    COMMAND_FILES: JSON.stringify(commandFiles()),
    "import.meta.dirname": "__dirname",
    "import.meta.url": "__url",
  },
  banner: {
    js: '(function (require, __dirname, __filename) { "use strict"; const __url = require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: "})" },
});

await build({
  ...common,
  entryPoints: programs.map(({ name }) => ({ in: "scripts/launcher.cjs", out: name })),
  outdir: "dist/js",
  format: "cjs",
});

writeFileSync("dist/js/package.json", '{ "type": "commonjs" }\n');
for (const { name } of programs) {
  const bundle = `dist/js/${name}.bundle.js`;
  // Every function is compiled now, and the flag is put back because V8 rejects a cache made under other flags.
  setFlagsFromString("--no-lazy");
  const script = new Script(readFileSync(bundle, "utf8"), { filename: bundle });
  setFlagsFromString("--lazy");
  writeFileSync(codeCachePath(bundle), script.createCachedData());
}
