// Builds rimz when npm installs it from source. A global install from git runs this with no dependencies in place,
// so it first fetches them, undoing the settings that npm passes down.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const npm = (...args) => execFileSync("npm", args, { stdio: ["ignore", "inherit", "inherit"] });

if (!existsSync("node_modules/.bin/esbuild")) {
  npm("ci", "--global=false", "--location=project", "--prefix=.", "--include=dev", "--ignore-scripts", "--no-audit");
}
npm("run", "--global=false", "--location=project", "--prefix=.", "--silent", "build");
