import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { sourcesIn } from "./scripts/sources.ts";

const tests = sourcesIn("test")
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => `test/${file}`);

/** A test that imports nothing from test/support has no world, and so never runs the built programs. */
const isUnit = (file: string) => !/from "[./]*(support\/(test|world)|confined)\.ts"/.test(readFileSync(file, "utf8"));

export default defineConfig({
  test: {
    // Generous on purpose: a limit only ends a hang. Speed is measured in test/bench.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: "100%",
    projects: [
      { extends: true, test: { name: "unit", include: tests.filter(isUnit) } },
      {
        extends: true,
        test: { name: "built", include: tests.filter((file) => !isUnit(file)), globalSetup: "test/support/build.ts" },
      },
    ],
  },
});
