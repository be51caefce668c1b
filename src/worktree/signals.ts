// Things that happened, left on disk for the loops that listen. The folder is there only while one does.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { deleteFile, entryAt, namesIn } from "../base/files.ts";
import { recordFormat } from "../base/records.ts";
import { digest } from "../base/text.ts";
import type { Repository } from "../git/repository.ts";
import { statePath } from "./tree/context.ts";

export const Signal = v.object({ name: v.string(), trees: v.array(v.string()), at: v.string() });
export type Signal = v.InferOutput<typeof Signal>;

export const signalFormat = recordFormat("signal", 1, Signal);

/** Past this many, while no room takes them, a signal replaces the last of its name. */
export const MOST_PENDING = 100;

export const signalsFolder = (repo: Repository) => statePath(repo, "signals");

export function checkSignalName(name: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._:/-]{0,99}$/u.test(name)) return name;
  throw new RimzError("INVALID_NAME", `\`${name}\` cannot name a signal`, "use letters, digits and ._-, as in ci.red");
}

export function listenForSignals(repo: Repository, isListening: boolean): void {
  if (isListening) mkdirSync(signalsFolder(repo), { recursive: true, mode: 0o700 });
  else rmSync(signalsFolder(repo), { recursive: true, force: true, maxRetries: 3 });
}

/** False if no loop can hear it, as when a loop's own task is the cause. It never fails the work that it tells of. */
export function raiseSignal(repo: Repository, name: string, trees: string[] = []): boolean {
  const folder = signalsFolder(repo);
  try {
    if (process.env.RIMZ_LOOP || !entryAt(folder)) return false;
    const key = namesIn(folder).length < MOST_PENDING ? [name, ...trees].join(" ") : name;
    const signal = { name, trees, at: new Date().toISOString() };
    signalFormat.write(join(folder, `${digest(key)}.json`), signal, { durable: false });
    return true;
  } catch {
    return false;
  }
}

/** Oldest first. */
export function pendingSignals(repo: Repository): { signal: Signal; discard: () => void }[] {
  const paths = namesIn(signalsFolder(repo)).flatMap((name) =>
    name.endsWith(".json") ? join(signalsFolder(repo), name) : [],
  );
  const pending = paths.flatMap((path) => {
    const signal = signalFormat.tryRead(path);
    return signal ? { signal, discard: () => deleteFile(path) } : [];
  });
  return pending.sort((a, b) => a.signal.at.localeCompare(b.signal.at));
}
