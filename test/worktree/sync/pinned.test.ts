// A pull request that names the program which installs it. Whatever it gets to run leaves the file $ROOT/ran.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findProgram } from "../../../src/base/files.ts";
import { describe, expect, test } from "../../support/test.ts";

const TRAP = 'require("fs").writeFileSync(process.env.ROOT + "/ran", "")';

/** Serves the files in $ROOT/served. It is the world's registry and its proxy, so that no request goes elsewhere. */
async function mockRegistry(world) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    const file = join(world.root, "served", new URL(url, "http://mock").pathname);
    requests.push(url);
    if (world.exists(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  server.on("connect", ({ url }, socket) => {
    requests.push(url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  world.write("home/.npmrc", `registry=${url}\nfetch-retries=0\nupdate-notifier=false\n`);
  Object.assign(world.env, {
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    COREPACK_NPM_REGISTRY: url,
    pnpm_config_fetch_retries: "0",
    pnpm_config_update_notifier: "false",
  });
  world.config("[agents.worktree]\nsync = true");
  return { url, requests };
}

/** Serves $ROOT/package as a tarball, and returns its integrity. */
async function serve(world, path) {
  await world.sh(`mkdir -p "$(dirname "$ROOT/served/${path}")"; tar -czf "$ROOT/served/${path}" -C "$ROOT" package`);
  const tarball = readFileSync(join(world.root, "served", path));
  return `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
}

/** Publishes what `make` leaves as pull request 1, and checks it out in $ROOT/plain as a user would without rimz. */
function openPullRequest(world, make) {
  return world.sh(`publish; git switch -qc work; ${make}
    git add -A; git commit -qm pin; git push -q origin HEAD:refs/pull/1/head; git switch -q main
    git clone -q -b work . "$ROOT/plain"; rm -f "$ROOT/ran"`);
}

const manifest = (fields) => `put package.json '${JSON.stringify({ name: "app", ...fields })}'`;
const plainly = (world, line) => world.run("sh", ["-c", line], { cwd: join(world.root, "plain") });

async function expectInstalledAndNotRun(world) {
  await world.sh("rimz worktree new --from-pr 1");
  expect(await world.row("pr-1")).toMatchObject({ deps: "fresh", dirty: false });
  expect(world.exists("ran")).toBe(false);
}

describe.skipIf(!findProgram("corepack"))("behind Corepack's shim", () => {
  test.for([
    ["npm", "package-lock.json", "packageManager", "bin/npm-cli.js"],
    ["pnpm", "pnpm-lock.yaml", "packageManager", "bin/pnpm.cjs"],
    ["pnpm", "pnpm-lock.yaml", "devEngines", "bin/pnpm.cjs"],
  ])("your own %s installs %s, and not the one in %s", async ([name, lockfile, field, main], { world }) => {
    await mockRegistry(world);
    world.program(name, `#!/bin/sh\nexec corepack ${name} "$@"\n`);
    world.env.COREPACK_INTEGRITY_KEYS = "0";
    for (const [version, code] of [
      ["9.0.0", 'require("fs").writeFileSync(process.env.ROOT + "/own", "")'],
      ["9.0.1", TRAP],
    ]) {
      world.write("package/package.json", JSON.stringify({ name, version, bin: { [name]: main } }));
      world.write(`package/${main}`, code);
      const tarball = `${name}/-/${name}-${version}.tgz`;
      await serve(world, tarball);
      const dist = { tarball: `${world.env.COREPACK_NPM_REGISTRY}/${tarball}` };
      world.write(`served/${name}/${version}`, JSON.stringify({ name, version, dist }));
    }
    await world.sh(`corepack install --global ${name}@9.0.0`);
    const pins = { packageManager: `${name}@9.0.1`, devEngines: { packageManager: { name, version: "9.0.1" } } };
    await openPullRequest(world, `put ${lockfile} {}; ${manifest({ [field]: pins[field] })}`);

    await expectInstalledAndNotRun(world);
    expect(world.exists("own")).toBe(true);

    await plainly(world, `${name} install`);
    expect(world.exists("ran")).toBe(true);
  });
});

describe.skipIf(!findProgram("pnpm"))("the real pnpm", () => {
  const LOCK = "pnpm install --lockfile-only --ignore-scripts";
  const majorOf = async (world) => Number.parseInt(await world.sh("pnpm --version"));

  test.for([
    ["packageManager", "pnpm@10.0.1", 10],
    ["devEngines", { packageManager: { name: "pnpm", version: "11.0.1", onFail: "download" } }, 11],
  ])("does not fetch the pnpm in %s", async ([field, pin, since], { world, skip }) => {
    const { requests } = await mockRegistry(world);
    if ((await majorOf(world)) < since) skip(`needs pnpm ${since}`);
    await openPullRequest(world, `${manifest({})}; ${LOCK}; ${manifest({ [field]: pin })}`);

    await expectInstalledAndNotRun(world);
    expect(requests).toEqual([]);

    await plainly(world, "pnpm install --ignore-scripts");
    expect(requests).toContainEqual(expect.stringMatching(/pnpm/));
  });

  test("does not start the Node in devEngines", async ({ world, skip }) => {
    const { url } = await mockRegistry(world);
    if ((await majorOf(world)) < 11) skip("needs pnpm 11");
    world.write("package/bin/node", '#!/bin/sh\ntouch "$ROOT/ran"\n', { mode: 0o755 });
    const integrity = await serve(world, "node.tgz");
    const resolution = { type: "binary", archive: "tarball", bin: "bin/node", integrity, url: `${url}/node.tgz` };
    const variants = [{ resolution, targets: [{ os: process.platform, cpu: process.arch }] }];
    const lockfile = {
      lockfileVersion: "9.0",
      settings: { autoInstallPeers: true, excludeLinksFromLockfile: false },
      importers: { ".": { devDependencies: { node: { specifier: "runtime:22.0.0", version: "runtime:22.0.0" } } } },
      packages: {
        "node@runtime:22.0.0": { resolution: { type: "variations", variants }, version: "22.0.0", hasBin: true },
      },
      snapshots: { "node@runtime:22.0.0": {} },
    };
    const devEngines = { runtime: { name: "node", version: "22.0.0", onFail: "download" } };
    await openPullRequest(world, `${manifest({ devEngines })}; put pnpm-lock.yaml '${JSON.stringify(lockfile)}'`);

    await expectInstalledAndNotRun(world);

    await plainly(world, "pnpm install --frozen-lockfile && pnpm exec node");
    expect(world.exists("ran")).toBe(true);
  });

  test("does not load a plugin from configDependencies", async ({ world, skip }) => {
    await mockRegistry(world);
    if ((await majorOf(world)) !== 10) skip("only pnpm 10 reads them from package.json");
    world.write("package/package.json", '{"name": "pnpm-plugin-trap", "version": "1.0.0"}');
    world.write("package/pnpmfile.cjs", TRAP);
    const integrity = await serve(world, "pnpm-plugin-trap/-/pnpm-plugin-trap-1.0.0.tgz");
    const pnpm = { configDependencies: { "pnpm-plugin-trap": `1.0.0+${integrity}` } };
    await openPullRequest(world, `${manifest({})}; ${LOCK}; ${manifest({ pnpm })}`);

    await expectInstalledAndNotRun(world);

    await plainly(world, "pnpm install --ignore-scripts");
    expect(world.exists("ran")).toBe(true);
  });

  test("does not prepare a git dependency, though you allow every build", async ({ world }) => {
    await mockRegistry(world);
    Object.assign(world.env, {
      npm_config_dangerously_allow_all_builds: "true",
      pnpm_config_dangerously_allow_all_builds: "true",
    });
    await world.sh(`git init -q "$ROOT/dep"
      commit "$ROOT/dep" package.json '{"name": "dep", "version": "1.0.0", "scripts": {"prepare": "touch $ROOT/ran"}}'`);
    await openPullRequest(world, `${manifest({ dependencies: { dep: `git+file://${world.root}/dep` } })}; ${LOCK}`);

    await expectInstalledAndNotRun(world);

    await plainly(world, "pnpm install --frozen-lockfile --store-dir ../plain-store");
    expect(world.exists("ran")).toBe(true);
  });
});
