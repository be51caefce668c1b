// The package managers that rimz knows, as data.

export interface Manager {
  program: string;
  /** A tree uses at most one manager of each. */
  ecosystem: "node" | "python" | "rust" | "go";
  lockfiles: string[];
  /** The folder in the tree that it fills, if it does not only fill its cache. */
  output?: string;
  /** Arguments that install exactly what is locked, and leave the lockfile alone. */
  install(lockfile: Buffer): string[];
  /** How to install without running anything from the tree or its dependencies. Absent if that cannot be done. */
  guarded?: Guarded;
}

export interface Guarded {
  runs: string[][];
  env?: Record<string, string>;
  /** Files at the root that could name a program to run, and that no flag turns off. */
  settings: string[];
}

// As variables these outrank any .npmrc, and reach the nested install that prepares a git dependency.
const NO_SCRIPTS = { npm_config_ignore_scripts: "true", npm_config_git: "false" };

// The manager on PATH, or the Node under it, may be a shim of Corepack's or pnpm's that starts what package.json pins.
const UNPINNED_SHIMS = { COREPACK_ENABLE_PROJECT_SPEC: "0", PNPM_SHIM_BYPASS: "1" };

// pnpm would hand over to the version in package.json. Up to 10 it reads npm's variables, and from 11 only its own.
const UNPINNED_PNPM = { npm_config_manage_package_manager_versions: "false", pnpm_config_pm_on_fail: "ignore" };

/** In order of preference, for a tree with the lockfiles of several. */
export const MANAGERS: Manager[] = [
  {
    program: "pnpm",
    ecosystem: "node",
    lockfiles: ["pnpm-lock.yaml"],
    output: "node_modules",
    // Without a terminal, pnpm gives up where it would have asked before replacing node_modules.
    install: () => ["install", "--frozen-lockfile", "--prefer-offline", "--config.confirm-modules-purge=false"],
    guarded: {
      runs: [["install", "--frozen-lockfile", "--prefer-offline", "--ignore-scripts", "--ignore-pnpmfile"]],
      env: { ...NO_SCRIPTS, ...UNPINNED_SHIMS, ...UNPINNED_PNPM, pnpm_config_ignore_scripts: "true", CI: "true" },
      settings: [".npmrc", "pnpm-workspace.yaml"],
    },
  },
  {
    program: "bun",
    ecosystem: "node",
    lockfiles: ["bun.lock", "bun.lockb"],
    output: "node_modules",
    install: () => ["install", "--frozen-lockfile"],
    guarded: {
      runs: [["install", "--frozen-lockfile", "--ignore-scripts"]],
      env: UNPINNED_SHIMS,
      settings: [".npmrc", "bunfig.toml", ".env*"],
    },
  },
  {
    // Never guarded: Yarn runs a git dependency's scripts, and its own exec: protocol, whatever it is told.
    program: "yarn",
    ecosystem: "node",
    lockfiles: ["yarn.lock"],
    output: "node_modules",
    // Only Yarn 2 and later write __metadata.
    install: (lockfile) =>
      lockfile.includes("\n__metadata:")
        ? ["install", "--immutable"]
        : ["install", "--frozen-lockfile", "--prefer-offline", "--non-interactive"],
  },
  {
    program: "npm",
    ecosystem: "node",
    // Up to 11 npm prefers the second, and from 12 it reads only the first.
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
    output: "node_modules",
    install: () => ["ci", "--prefer-offline", "--no-audit", "--no-fund"],
    guarded: {
      runs: [["ci", "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts"]],
      env: { ...NO_SCRIPTS, ...UNPINNED_SHIMS },
      settings: [".npmrc"],
    },
  },
  {
    program: "uv",
    ecosystem: "python",
    lockfiles: ["uv.lock"],
    output: ".venv",
    install: () => ["sync", "--frozen"],
    guarded: {
      // uv starts an environment's Python to inspect it, which would run the .pth files of an earlier install.
      runs: [
        ["venv", "--clear", "--no-config"],
        ["sync", "--frozen", "--no-config", "--no-build", "--no-install-local", "--no-compile-bytecode"],
      ],
      settings: [".python-version*"],
    },
  },
  {
    program: "cargo",
    ecosystem: "rust",
    lockfiles: ["Cargo.lock"],
    install: () => ["fetch", "--locked"],
    guarded: { runs: [["fetch", "--locked"]], settings: [".cargo", "rust-toolchain*"] },
  },
  {
    program: "go",
    ecosystem: "go",
    lockfiles: ["go.sum"],
    install: () => ["mod", "download"],
    guarded: { runs: [["mod", "download"]], env: { GOTOOLCHAIN: "local" }, settings: [] },
  },
];

/** The program on PATH may be a version manager's shim, which reads these to choose what to start. */
export const SHIM_SETTINGS = [
  ".tool-versions",
  "mise*.toml",
  ".mise*",
  "mise",
  ".config/mise*",
  ".corepack.env",
  ".prototools*",
  ".nvmrc",
  ".node-version",
];
