import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { processTable } from "../../src/base/process-table/index.ts";
import { parseLsof, parsePs } from "../../src/base/process-table/macos.ts";

test("a process is found by its variable while it goes from one program to the next", () => {
  for (let round = 0; round < 30; round++) {
    const env = { PATH: process.env.PATH, TAG: randomUUID() };
    const pid = Number(execFileSync("sh", ["-c", `${"env ".repeat(20)}sleep 60 > /dev/null 2>&1 & echo $!`], { env }));
    const found = processTable.withVariable(`TAG=${env.TAG}`);
    process.kill(pid, "SIGKILL");
    expect(found).toEqual([pid]);
  }
});

// Recorded from Linux's ps and lsof with the flags that macOS gets. The last two rows of ps are written after its manual.
test("the output of ps is read", () => {
  const rows = parsePs([
    " 1457  1456  1457 Ss   00:00:00 Tue Dec 29 14:58:16 2026 bash",
    "30715 28622 28622 T    00:00:00 Tue Dec 29 16:15:00 2026 my agent",
    "  512     1   512 S+    72:01.50 Tue Dec  1 09:05:00 2026     node 2024      ",
    "  513   512   512 Z      0:00.00 Tue Dec  1 09:05:00 2026     git             ",
    "",
  ]);
  expect(rows).toMatchObject([
    { pid: 1457, parent: 1456, group: 1457, stopped: false, cpuMs: 0, started: "TueDec291458162026", name: "bash" },
    { pid: 30715, stopped: true, name: "my agent" },
    { pid: 512, cpuMs: 4_321_500, started: "TueDec10905002026", name: "node 2024" },
  ]);
});

test("the output of lsof is read", () => {
  const output = "p30715\naw\nn/tmp/build log.txt\nar\nn/tmp/r\naw\nnpipe\np30716\na \nn/tmp\n";
  expect(parseLsof(output.split("\n"))).toEqual([
    { pid: 30715, access: "w", path: "/tmp/build log.txt" },
    { pid: 30715, access: "r", path: "/tmp/r" },
    { pid: 30716, access: " ", path: "/tmp" },
  ]);
});
