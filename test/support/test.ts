import { test as plainTest } from "vitest";
import { World } from "./world.ts";

export { describe, expect } from "vitest";

/** A test that may ask for `{ world }`. */
export const test = plainTest.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = await World.create();
    await use(world);
    await world.dispose();
  },
});
