// A run is one confined program. Its record stays until its work has been collected, whatever became of the process.
// Stored files and the programs inside call it an entry.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { namesIn } from "../base/files.ts";
import { isThisProcess, mayBeAlive, thisProcess } from "../base/processes.ts";
import { recordFormat } from "../base/records.ts";
import { workFolder } from "./paths.ts";

const RunSchema = v.object({
  pid: v.number(),
  started: v.string(),
  /** The container engine's program, in docker mode. */
  engine: v.optional(v.string()),
  /** The submodules that have been read-only for as long as anything has been running in the tree. */
  sealed: v.array(v.string()),
  /** Set for an agent in a pane, which may be sent messages. */
  address: v.optional(v.object({ pane: v.string(), handle: v.string(), channel: v.string() })),
});

export type Run = v.InferOutput<typeof RunSchema> & { id: string };

const runFormat = recordFormat("confinement entry", 1, RunSchema);
const runsFolder = (adminDir: string) => join(workFolder(adminDir), "entries");

export function addRun(adminDir: string, details: Pick<Run, "engine" | "sealed" | "address">): Run {
  const record = { ...thisProcess(), ...details, sealed: sealedInAll([details, ...listRuns(adminDir)]) };
  const id = `${record.pid}-${record.started}`;
  runFormat.write(join(runsFolder(adminDir), `${id}.json`), record);
  return { ...record, id };
}

export function listRuns(adminDir: string): Run[] {
  return namesIn(runsFolder(adminDir))
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => {
      const record = runFormat.read(join(runsFolder(adminDir), file));
      return record ? { ...record, id: file.slice(0, -".json".length) } : [];
    });
}

/** The runs that are under way, less the caller's own. */
export function otherLiveRuns(adminDir: string): Run[] {
  return listRuns(adminDir).filter((run) => !isThisProcess(run) && mayBeAlive(run));
}

/** Whether a program has run in the tree whose work has not been collected, or that cannot be told. */
export function hasUncollectedRuns(adminDir: string): boolean {
  return namesIn(runsFolder(adminDir)).some((file) => file.endsWith(".json"));
}

export function sealedInAll(runs: Pick<Run, "sealed">[]): string[] {
  return (runs[0]?.sealed ?? []).filter((path) => runs.every(({ sealed }) => sealed.includes(path)));
}

export function dropRun(adminDir: string, { id }: Run): void {
  rmSync(join(runsFolder(adminDir), `${id}.json`), { force: true });
}
