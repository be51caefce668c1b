import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { processTable } from "../../src/base/process-table/index.ts";
import { findReaders, findVariable, parseLsof, parsePs } from "../../src/base/process-table/macos.ts";

test("a process is found by its variable while it goes from one program to the next", () => {
  for (let round = 0; round < 30; round++) {
    const env = { PATH: process.env.PATH, TAG: randomUUID() };
    const pid = Number(execFileSync("sh", ["-c", `${"env ".repeat(20)}sleep 60 > /dev/null 2>&1 & echo $!`], { env }));
    const found = processTable.withVariable(`TAG=${env.TAG}`);
    process.kill(pid, "SIGKILL");
    expect(found).toEqual([pid]);
  }
});

// Recorded from Linux's ps and lsof with the flags that macOS gets. The last three rows of ps are written after its manual.
test("the output of ps is read", () => {
  const rows = parsePs([
    " 1457  1456  1457 ?        Ss   00:00:00 Tue Dec 29 14:58:16 2026 bash",
    "30715 28622 28622 ?        T    00:00:00 Tue Dec 29 16:15:00 2026 my agent",
    "  400     1   399 ttys003  S      0:00.01 Tue Dec  1 09:06:00 2026     sleep           ",
    "  512     1   512 ttys003  Ss+   72:01.50 Tue Dec  1 09:05:00 2026     node 2024      ",
    "  513   512   512 ttys003  Z      0:00.00 Tue Dec  1 09:05:00 2026     git             ",
    "",
  ]);
  expect(rows).toMatchObject([
    { pid: 1457, parent: 1456, group: 1457, stopped: false, cpuMs: 0, started: "TueDec291458162026", name: "bash" },
    { pid: 30715, stopped: true, name: "my agent", session: undefined },
    { pid: 400, session: 512 },
    { pid: 512, cpuMs: 4_321_500, started: "TueDec10905002026", name: "node 2024" },
  ]);
});

test("a shell whose environment is hidden is found through its child, and whoever set the variable is not", () => {
  const lines = [
    "    1     0 /sbin/launchd",
    "   10     1 -zsh",
    "   11    10 node rimz.js PATH=/bin",
    "   12    11 node agent.js PATH=/bin TAG=a",
    "   20     1 /bin/sh watch.sh",
    "   21    20 /bin/bash serve.sh",
    "   22    21 node server.js TAG=a PATH=/bin",
    "   30     1 node other.js TAG=ab",
    "",
  ];
  expect(findVariable(lines, "TAG=a")).toEqual([12, 22, 21, 20]);
});

test("the output of lsof is read", () => {
  const output = "p30715\nf3\naw\nn/tmp/build log.txt\nf4\nar\nn/tmp/r\np30716\nfcwd\na \nn/tmp\n";
  expect(parseLsof(output.split("\n"))).toMatchObject([
    { pid: 30715, access: "w", path: "/tmp/build log.txt" },
    { pid: 30715, access: "r", path: "/tmp/r" },
    { pid: 30716, access: " ", path: "/tmp" },
  ]);
});

// Written after the Darwin dialect in lsof's source.
test("a pipe's reader is found, and neither its writer's source nor a neighbour on the terminal", () => {
  const output = `p7 f1 d0xa1 n->0xa2 p8 f0 d0xa2 n->0xa1 f1 d0xb1 n->0xb2 f2 au n/dev/ttys003
    p9 f0 d0xb2 n->0xb1 p10 f0 au n/dev/ttys003`;
  expect(findReaders(parseLsof(output.split(/\s+/)), 8)).toEqual([9]);
});
