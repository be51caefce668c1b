#!/usr/bin/env node
// Starts the bundle of the same name from V8's code cache, which saves about a third of a short command's time.
// V8 sets aside a cache from another version of Node, and then compiles the source as usual.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const filename = __filename.replace(/\.js$/, ".bundle.js");
const cachedData = readFileSync(`${filename}.cache`);
new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, __dirname, filename);
