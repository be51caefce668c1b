import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/real-agents/*.scenario.ts"],
    globalSetup: "test/support/build.ts",
    reporters: "verbose",
    testTimeout: 600_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 120_000, interval: 300 } },
    // One CLI can keep two processors busy.
    maxWorkers: 1,
  },
});
