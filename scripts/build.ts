// Builds each `NAME.entry.ts` into the program dist/js/NAME.js, and the library into dist/lib.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, type BuildOptions, transform } from "esbuild";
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

mkdirSync("dist/js");
writeFileSync("dist/js/package.json", '{ "type": "commonjs" }\n');
await Promise.all(programs.map(buildProgram));

async function buildProgram({ source, name }: (typeof programs)[number]): Promise<void> {
  const bundle = `dist/js/${name}.bundle.js`;
  const parts = await splitIntoParts(source);
  const caches: Buffer[] = [];
  const places: Record<string, number[]> = {};
  let [line, codeAt, cacheAt] = [0, 0, 0];
  for (const { file, code } of parts) {
    const cache = compile(code, bundle, line);
    caches.push(cache);
    const [codeLength, cacheLength] = [Buffer.byteLength(code), cache.length];
    places[file] = [line, codeAt, codeLength, cacheAt, cacheLength];
    line += code.split("\n").length - 1;
    codeAt += codeLength;
    cacheAt += cacheLength;
  }
  writeFileSync(bundle, parts.map(({ code }) => code).join(""));
  writeFileSync(codeCachePath(bundle), Buffer.concat(caches));
  await build({
    ...common,
    entryPoints: ["scripts/launcher.cjs"],
    outfile: `dist/js/${name}.js`,
    format: "cjs",
    define: { PLACES: JSON.stringify(places) },
  });
}

/** Splits a program wherever it says `import()`. Node 20 has a code cache only for scripts, so each part is a function. */
async function splitIntoParts(source: string): Promise<{ file: string; code: string }[]> {
  const { outputFiles } = await build({
    ...common,
    entryPoints: { main: source },
    outdir: "dist/js",
    write: false,
    format: "esm",
    splitting: true,
    define: {
      // Text, since esbuild would make a list into a module that every file imports.
      COMMAND_FILES: JSON.stringify(commandFiles().join(" ")),
      "import.meta.dirname": "__dirname",
      "import.meta.url": "__url",
    },
  });
  return Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await transform(text, {
        target: common.target,
        format: "cjs",
        supported: { "dynamic-import": false },
        banner: '(function (module, require, __dirname, __filename, __url) { "use strict";',
        footer: "});",
      });
      return { file: `./${basename(path)}`, code };
    }),
  );
}

function compile(code: string, filename: string, lineOffset: number): Buffer {
  // Every function is compiled now, and the flag is put back because V8 rejects a cache made under other flags.
  setFlagsFromString("--no-lazy");
  const script = new Script(code, { filename, lineOffset });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
