#!/usr/bin/env node
// Runs the bundle of the same name. It loads only the parts that are asked for, each from V8's code cache.
// Both files stay open, so a program that is running outlives an upgrade. The build fills in PLACES.
const { openSync, readSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");
const { codeCachePath } = require("./code-cache.cjs");

const filename = __filename.replace(/\.js$/, ".bundle.js");
const url = pathToFileURL(filename).href;
const bundle = openSync(filename, "r");
let cache;
try {
  cache = openSync(codeCachePath(filename), "r");
} catch {
  // Another Node built rimz, so this one compiles the source.
}

function read(file, position, length) {
  const bytes = Buffer.allocUnsafeSlow(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

const loaded = new Map();

function load(name) {
  if (!PLACES[name]) return require(name);
  if (!loaded.has(name)) {
    const [lineOffset, codeAt, codeLength, cacheAt, cacheLength] = PLACES[name];
    const cachedData = cache === undefined ? undefined : read(cache, cacheAt, cacheLength);
    const script = new Script(read(bundle, codeAt, codeLength).toString(), { filename, lineOffset, cachedData });
    const part = { exports: {} };
    script.runInThisContext()(part, load, __dirname, filename, url);
    loaded.set(name, part.exports);
  }
  return loaded.get(name);
}

load("./main.js");
