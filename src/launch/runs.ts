// The headless runs that are under way on this machine. No room knows of them.
import { join } from "node:path";
import * as v from "valibot";
import { deleteFile, namesIn } from "../base/files.ts";
import { rimzHome } from "../base/paths.ts";
import { mayBeAlive, thisProcess } from "../base/processes.ts";
import { recordFormat } from "../base/records.ts";

const Run = v.object({
  /** The repository, or else the folder. */
  root: v.string(),
  /** The path of its tree. */
  tree: v.nullable(v.string()),
  handle: v.string(),
  channel: v.string(),
  isAgent: v.boolean(),
  /** The first line. */
  prompt: v.nullable(v.string()),
  since: v.string(),
});
export type Run = v.InferOutput<typeof Run>;

export const runFormat = recordFormat("run record", 1, Run);

const folder = () => join(rimzHome(), "runs");

/** The record goes with the `using` that holds it. That of a killed run is deleted by the next. */
export function announceRun(run: Omit<Run, "since">): Disposable {
  const { pid, started } = thisProcess();
  const path = join(folder(), `${pid}-${started}.json`);
  try {
    for (const name of namesIn(folder())) if (!isLive(name)) deleteFile(join(folder(), name));
    runFormat.write(path, { ...run, since: new Date().toISOString() }, { durable: false });
  } catch {
    // A run is worth more than its line in `rimz status`.
    return { [Symbol.dispose]() {} };
  }
  return { [Symbol.dispose]: () => deleteFile(path) };
}

export function liveRuns(): Run[] {
  const names = namesIn(folder()).filter((name) => name.endsWith(".json") && isLive(name));
  return names.flatMap((name) => runFormat.tryRead(join(folder(), name)) ?? []);
}

function isLive(name: string): boolean {
  const [, pid, started = ""] = /^(\d+)-(\w*)\./.exec(name) ?? [];
  return pid !== undefined && mayBeAlive({ pid: Number(pid), started });
}
