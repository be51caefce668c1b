import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readIsolation } from "../../src/sandbox/choice.ts";
import { keptRefsOf } from "../../src/sandbox/repository/sync-state.ts";
import { listRuns } from "../../src/sandbox/runs.ts";
import { readOwner } from "../../src/sandbox/state-folder.ts";
import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";

test.for([
  ["isolation", "rimz-isolation.json", readIsolation, { mode: "docker", template: "default", firewall: true }],
  ["isolation-owner", "owner.json", readOwner, { engine: "/usr/bin/podman" }],
  ["confinement-entry", "rimz-confined/entries/4242-81234.json", listRuns, [{ id: "4242-81234", pid: 4242 }]],
  [
    "confinement-agreement",
    "rimz-confined/agreement.json",
    (folder) => [keptRefsOf(folder)],
    ["refs/rimz/confined/t-3fa9c1"],
  ],
])("version 1 of the %s record opens", ([name, path, read, expected], { world }) => {
  world.write(path, readFileSync(join(PROJECT, `test/fixtures/records/${String(name)}.json`)));
  expect(read(world.root)).toMatchObject(expected);
});
