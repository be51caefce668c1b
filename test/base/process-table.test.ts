import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { processTable } from "../../src/base/process-table.ts";
import { expect, test } from "../support/test.ts";

test("a process is found by its variable while it goes from one program to the next", () => {
  for (let round = 0; round < 30; round++) {
    const env = { PATH: process.env.PATH, TAG: randomUUID() };
    const pid = Number(execFileSync("sh", ["-c", `${"env ".repeat(20)}sleep 60 > /dev/null 2>&1 & echo $!`], { env }));
    const found = processTable.withVariable(`TAG=${env.TAG}`);
    process.kill(pid, "SIGKILL");
    expect(found).toEqual([pid]);
  }
});
