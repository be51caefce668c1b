import { test as plainTest } from "vitest";
import { World } from "./world.ts";

export { describe, expect } from "vitest";

/** A test that may ask for `{ world }`. */
export const test = plainTest.extend({
  world: async ({ skip }, use) => {
    const world = await World.create();
    world.skip = skip;
    await use(world);
    await world.dispose();
  },
});
