// The real package managers, offline, on packages made here. Whatever a package can run leaves a file in $ROOT/ran.
import { findProgram } from "../../../src/base/files.ts";
import { describe, expect, test } from "../../support/test.ts";

const OFFLINE = {
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  pnpm_config_offline: "true",
  pnpm_config_update_notifier: "false",
  UV_OFFLINE: "1",
  UV_PYTHON_DOWNLOADS: "never",
};

const nodeProject = (lock) => `
  put "$ROOT/package/package.json" '{"name": "dep", "version": "1.0.0", "scripts": {"install": "touch $ROOT/ran/dep"}}'
  put "$ROOT/package/index.js" 'module.exports = "installed"'; tar -czf dep.tgz -C "$ROOT" package
  put package.json '{"name": "app", "scripts": {"postinstall": "touch $ROOT/ran/app"}, "dependencies": {"dep": "file:dep.tgz"}}'
  put .pnpmfile.cjs 'require("fs").writeFileSync(process.env.ROOT + "/ran/pnpmfile", "")'
  ${lock}`;

const PROJECTS = {
  npm: {
    make: nodeProject("npm install --package-lock-only --ignore-scripts --no-audit"),
    installed: "node_modules/dep/index.js",
    lockfile: "package-lock.json",
  },
  pnpm: {
    make: nodeProject("pnpm install --lockfile-only --ignore-scripts"),
    // From version 11 on, a dependency's script that nobody has approved fails the install.
    env: { pnpm_config_dangerously_allow_all_builds: "true" },
    installed: "node_modules/dep/index.js",
    lockfile: "pnpm-lock.yaml",
  },
  uv: {
    make: `mkdir wheels "$ROOT/wheel"; pushd "$ROOT/wheel"
      put dep.py ''; put dep.pth "import os; open('$ROOT/ran/pth', 'w')"
      put dep-1.0.dist-info/METADATA $'Metadata-Version: 2.1\\nName: dep\\nVersion: 1.0'
      put dep-1.0.dist-info/WHEEL $'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any'
      put dep-1.0.dist-info/RECORD $'dep.py,,\\ndep.pth,,'
      python3 -m zipfile -c "$REPO/wheels/dep-1.0-py3-none-any.whl" *; popd
      put backend.py "import os, zipfile
open('$ROOT/ran/app', 'w')
def build_editable(folder, *rest, **more):
    with zipfile.ZipFile(folder + '/app-1.0-py3-none-any.whl', 'w') as wheel:
        wheel.writestr('app-1.0.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: app\\nVersion: 1.0')
        wheel.writestr('app-1.0.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true')
        wheel.writestr('app-1.0.dist-info/RECORD', '')
    return 'app-1.0-py3-none-any.whl'"
      put pyproject.toml 'project = { name = "app", version = "1.0", requires-python = ">=3", dependencies = ["dep"] }
        build-system = { requires = [], build-backend = "backend", backend-path = ["."] }
        tool.uv = { compile-bytecode = true, no-index = true, find-links = ["wheels"] }'
      echo __pycache__ >> .gitignore; uv lock`,
    installed: ".venv/lib/*/site-packages/dep.py",
    lockfile: "uv.lock",
  },
};

for (const [manager, { make, env, installed, lockfile }] of Object.entries(PROJECTS)) {
  describe.skipIf(!findProgram(manager))(`with the real ${manager}`, () => {
    async function prepare(world) {
      Object.assign(world.env, OFFLINE, env);
      world.config("[agents.worktree]\nsync = true");
      await world.sh(`mkdir "$ROOT/ran"; publish; git switch -qc work; ${make}
        git add -A; git commit -qm depend; git push -q origin HEAD:refs/pull/1/head; git switch -q main; rm -f "$ROOT"/ran/*`);
    }

    test("your own tree gets its dependencies, with scripts", async ({ world }) => {
      await prepare(world);
      await world.json("worktree", "new", "t", "--base", "work");
      await world.sh(`ls "$TREES"/t/${installed}`);
      expect(world.exists("ran/app")).toBe(true);
      expect(await world.row("t")).toMatchObject({ deps: "fresh", dirty: false });
    });

    test("a pull request's tree gets them and runs nothing, the second time too", async ({ world }) => {
      await prepare(world);
      await world.json("worktree", "new", "--from-pr", "1");
      expect(await world.row("pr-1")).toMatchObject({ deps: "fresh", dirty: false });
      await world.sh(
        `echo >> "$TREES/pr-1/${lockfile}"; rimz agents claude -w pr-1 --detach; ls "$TREES"/pr-1/${installed}`,
      );
      expect((await world.row("pr-1")).deps).toBe("fresh");
      expect(await world.sh(`ls "$ROOT/ran"`)).toBe("");
    });
  });
}

test("npm's reason for refusing a lockfile is shown without its usage text", async ({ world }) => {
  Object.assign(world.env, OFFLINE);
  world.config("[agents.worktree]\nsync = true");
  await world.sh(`commit . dep/package.json '{"name": "dep", "version": "1.0.0"}'
    commit . package-lock.json '{"lockfileVersion": 3, "packages": {"": {}}}'
    commit . package.json '{"dependencies": {"dep": "file:dep"}}'`);
  const { message } = await world.failure("worktree", "new", "t");
  expect(message).toContain("Missing: dep");
  expect(message).not.toMatch(/Usage|--install-strategy/);
});
