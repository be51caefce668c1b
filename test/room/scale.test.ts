import { readdirSync } from "node:fs";
import { processTable } from "../../src/base/process-table/index.ts";
import { MAX_PANES } from "../../src/room/limits.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch } from "./support.ts";

function grid(world, columns, rows, script) {
  const cell = { type: "cell", cell: { handle: "job", argv: ["sh", "-c", script], cwd: world.repo, env: world.env } };
  const column = { type: "rows", parts: Array(rows).fill(cell) };
  return { channel: "many", focus: true, layout: { type: "columns", parts: Array(columns).fill(column) } };
}

test.skipIf(process.platform !== "linux")(
  "panes that come and go by the hundred leak no descriptor or process",
  async ({ world }) => {
    const room = await launch(world, "claude");
    const usage = () => ({
      descriptors: readdirSync(`/proc/${room.pid}/fd`).length,
      processes: processTable.withVariable(`ROOT=${world.root}`).length,
    });
    await room.shows("@claude", "claude is ready");
    const before = usage();

    await room.request("launch", grid(world, 10, 10, 'echo "$RIMZ_HANDLE."; sleep 600 & exec cat'));
    const client = await attach(world, { columns: 200, rows: 50 });
    await client.sees("job-100.");
    client.close();
    await room.request("pane.close", { address: "@all#many" });
    await room.request("launch", grid(world, 10, 10, "echo brief"));
    await expect.poll(room.panes).toHaveLength(1);
    await expect.poll(() => usage().processes).toBe(before.processes);
    // The first worker opens /dev/null for good.
    await expect.poll(() => usage().descriptors).toBeLessThanOrEqual(before.descriptors + 1);
  },
);

test("a launch past the limit is refused whole", async ({ world }) => {
  const room = await launch(world, "claude");
  await expect(room.request("launch", grid(world, MAX_PANES / 10, 10, "cat"))).rejects.toThrow(
    `at most ${MAX_PANES} panes`,
  );
  expect(await room.panes()).toHaveLength(1);
});

test("noise, and a pane that never reads, leave the other panes working", async ({ world }) => {
  world.script(
    "codex",
    "stty raw -echo; head -c 2000000 /dev/urandom; printf '\\033]0;'; head -c 5000000 /dev/zero | tr '\\0' x; touch \"$ROOT/noisy\"; exec sleep 600",
  );
  await launch(world, "claude,codex");
  const client = await attach(world);
  await expect.poll(() => world.exists("noisy")).toBe(true);
  const flood = () => client.request("pane.send", { address: "@codex", text: "x".repeat(25_000_000) });
  await expect(flood().then(flood).then(flood)).rejects.toThrow("not reading");
  client.type("fine\r");
  await client.sees("claude got: fine");
});
