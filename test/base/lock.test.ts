import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { withLock } from "../../src/base/lock.ts";
import { expect, test } from "../support/test.ts";

test("one caller at a time holds a lock", async ({ world }) => {
  let inside = 0;
  const seen = await Promise.all(
    Array.from({ length: 20 }, () =>
      withLock(join(world.root, "lock"), { what: "it" }, async () => {
        inside++;
        await nextTurn();
        return inside--;
      }),
    ),
  );
  expect(new Set(seen)).toEqual(new Set([1]));
  expect(world.exists("lock")).toBe(false);
});

test("a live owner is named, and a failure releases the lock", async ({ world }) => {
  const lock = (work) => withLock(join(world.root, "lock"), { what: "it", waitMs: 0 }, work);
  await expect(lock(() => lock(() => "inner"))).rejects.toMatchObject({
    code: "LOCK_HELD",
    message: expect.stringContaining(`${process.pid}`),
  });
  expect(await lock(() => "free")).toBe("free");
});

test("the claim of an earlier process with this very pid is broken at once", async ({ world }) => {
  world.write(`lock/${process.pid}-1`, "");
  expect(await withLock(join(world.root, "lock"), { what: "it", waitMs: 0 }, () => "mine")).toBe("mine");
});
