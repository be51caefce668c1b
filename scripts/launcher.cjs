#!/usr/bin/env node
// Starts the bundle of the same name from V8's code cache, which saves about a third of a short command's time.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");
const { codeCachePath } = require("./code-cache.cjs");

const filename = __filename.replace(/\.js$/, ".bundle.js");
let cachedData;
try {
  cachedData = readFileSync(codeCachePath(filename));
} catch {
  // Another Node built rimz, so this one compiles the source.
}
new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, __dirname, filename);
