import { onTestFinished, vi } from "vitest";
import { processTable } from "../../src/base/process-table/index.ts";
import { clearDeadRooms } from "../../src/room/leftovers.ts";
import { expect, test } from "../support/test.ts";
import { launch } from "./support.ts";

test("a room's socket is cleared only once its server is dead", async ({ world }) => {
  vi.stubEnv("RIMZ_HOME", `${world.home}/.rimz`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { pid, paths } = await launch(world, "claude");
  expect((await clearDeadRooms()).paths).toEqual([]);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => processTable.one(pid)).toBeUndefined();
  expect((await clearDeadRooms({ dryRun: true })).paths).toEqual([paths.socket]);
  expect((await clearDeadRooms()).paths).toEqual([paths.socket]);
  expect([world.exists(paths.socket), world.exists(paths.log)]).toEqual([false, true]);
});
