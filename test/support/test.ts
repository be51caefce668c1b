import { expect, test as plainTest } from "vitest";
import { World } from "./world.ts";

export { describe, expect } from "vitest";

/** A test that may ask for `{ world }`. */
export const test = plainTest.extend({
  world: async ({ skip }, use) => {
    const world = await World.create();
    world.skip = skip;
    await use(world);
    const faults = world.serverFaults();
    await world.dispose();
    expect(faults, "what a room's server failed to catch").toEqual([]);
  },
});
