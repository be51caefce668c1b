// Runs every benchmark, or those named: npm run bench -- create terminal
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? []);
const chosen = process.argv.slice(2);

for (const name of chosen.length > 0 ? chosen : all) {
  console.log(`\n# ${name}`);
  const { failed } = await execa("tsx", [join(import.meta.dirname, `${name}.bench.ts`)], {
    stdio: "inherit",
    reject: false,
    preferLocal: true,
  });
  if (failed) process.exitCode = 1;
}
