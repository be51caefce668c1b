// Installs the latest agent CLIs into a scratch folder, and runs test/real-agents with only loopback for a network.
// AGENTS names the kinds to try, and AGENTS_FOLDER a folder to install into. Other arguments go to vitest.
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { findProgram } from "../src/base/files.ts";
import { CLIS } from "../test/real-agents/clis.ts";

const kinds = process.env.AGENTS?.split(",") ?? Object.keys(CLIS);
const unknown = kinds.find((kind) => !Object.hasOwn(CLIS, kind));
const bubblewrap = findProgram("bwrap");
if (unknown) throw new Error(`AGENTS names \`${unknown}\`; choose from ${Object.keys(CLIS).join(", ")}`);
if (!bubblewrap) throw new Error("these tests need Linux with bubblewrap, to cut the CLIs off from the network");

const folder = resolve(process.env.AGENTS_FOLDER ?? "node_modules/.cache/agents");
mkdirSync(folder, { recursive: true });
const packages = kinds.map((kind) => `${CLIS[kind].package}@latest`);
await execa("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", ...packages], { stdio: "inherit" });
await execa("npm", ["list", "--prefix", folder], { stdio: "inherit", reject: false });

const isolation = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
const vitest = ["node_modules/.bin/vitest", "run", "--config", "test/real-agents/vitest.config.ts"];
const { exitCode } = await execa(bubblewrap, [...isolation, ...vitest, ...process.argv.slice(2)], {
  stdio: "inherit",
  reject: false,
  extendEnv: false,
  env: {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    // Codex sets up none of its helpers in a home under /tmp.
    TMPDIR: tmpdir() === "/tmp" ? "/var/tmp" : tmpdir(),
    AGENTS: kinds.join(),
    AGENTS_BIN: join(folder, "node_modules/.bin"),
  },
});
process.exitCode = exitCode ?? 1;
