import { expect, test } from "./support/test.ts";
import { BIN } from "./support/world.ts";

/** Says what became of the code cache of the scripts that are compiled. */
const WATCH = `const vm = require("node:vm");
const fates = new Set();
process.on("exit", () => console.error([...fates].join()));
vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    fates.add(!options.cachedData ? "not offered" : this.cachedDataRejected ? "rejected" : "used");
  }
};
const pose = (name, value) => Object.defineProperty(process, name, { value });
`;

function start(world, preload = "") {
  world.write("preload.cjs", WATCH + preload);
  return world.run(process.execPath, ["--require", `${world.root}/preload.cjs`, BIN, "--version"]);
}

const started = (cache) => ({ exitCode: 0, stdout: expect.stringMatching(/\d+\.\d+\.\d+/), stderr: cache });

test("the Node that built rimz starts it from the code cache", async ({ world }) => {
  expect(await start(world)).toMatchObject(started("used"));
});

test.for([
  ["release", 'pose("version", "v20.99.0")'],
  ["V8", 'pose("versions", { ...process.versions, v8: "11.3.244.8-node.999" })'],
  ["platform", 'pose("platform", "freebsd")'],
  ["architecture", 'pose("arch", "riscv64")'],
])("a Node of another %s starts it without", async ([, preload], { world }) => {
  expect(await start(world, preload)).toMatchObject(started("not offered"));
});

test.for([
  ["size", 'echo >> node; touch -r "$NODE" node'],
  ["time", "touch -t 200102030405 node"],
])("a binary of the same release and another %s starts it without", async ([, change], { world }) => {
  // The copy is only pointed at: one that needs libraries beside it would not run from here.
  const preload = `pose("execPath", "${world.root}/node")`;
  const options = { cwd: world.root, env: { NODE: process.execPath } };
  await world.sh('cp -p "$NODE" node; chmod u+w node', options);
  expect(await start(world, preload)).toMatchObject(started("used"));

  await world.sh(change, options);
  expect(await start(world, preload)).toMatchObject(started("not offered"));
});

test("a command that is running outlives the files that it was started from", async ({ world }) => {
  await world.sh(`mkdir -p $ROOT/copy/dist; cp -R "$(dirname '${BIN}')" $ROOT/copy/dist/js
    cp -R "$(dirname '${BIN}')/../../config" $ROOT/copy; rimz worktree new t`);
  // The first git runs before most of the command has been loaded.
  world.program("git", `#!/bin/sh\nrm -rf $ROOT/copy/dist\nPATH=\${PATH#*:} exec git "$@"\n`);
  expect(
    (await world.run(process.execPath, [`${world.root}/copy/dist/js/rimz.js`, "worktree", "list"])).stdout,
  ).toMatch(/^t +t +empty/m);
  expect(world.exists("copy/dist")).toBe(false);
});
