const { statSync } = require("node:fs");

/**
 * Where the running Node, and no other, keeps its code cache of a bundle. V8's own check lets in the cache of another
 * release of the same major version, and then crashes. The binary's size and time tell two builds of one release apart.
 */
exports.codeCachePath = (bundle) => {
  const { size, mtimeMs } = statSync(process.execPath);
  // Whole seconds, since an archive or an image's layer keeps no more.
  const binary = [size, Math.floor(mtimeMs / 1000)];
  return `${bundle}.${[process.version, process.versions.v8, process.platform, process.arch, ...binary].join("_")}.cache`;
};
