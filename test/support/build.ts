// Builds rimz before the tests that run it, unless the build is newer than all that it is made from.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];

export default function build() {
  // The types are the last thing that a build writes.
  const builtAt = changedAt("dist/types/index.d.ts");
  const sources = [...within("src"), ...within("scripts"), "package.json", "package-lock.json"];
  if (sources.some((path) => changedAt(path) > builtAt)) execFileSync("npm", ["run", "build"], { stdio: "inherit" });
}
