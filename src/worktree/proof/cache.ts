import { join } from "node:path";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";

/** Answers that depend on commit ids alone. Losing them costs time and nothing else. */
export interface Cache<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): T;
  save(): void;
}

/** Several answers for each of a thousand trees, in a file that still loads in a few milliseconds. */
const MOST_ENTRIES = 5000;

export function openCache<T>(commonDir: string, name: string, entry: v.GenericSchema<unknown, T>): Cache<T> {
  const path = join(commonDir, "rimz", `${name}-cache.json`);
  const format = recordFormat(`${name} cache`, 1, v.object({ entries: v.record(v.string(), entry) }));
  let entries = new Map<string, T>();
  let isChanged = false;
  let isFromNewerRimz = false;
  try {
    entries = new Map(Object.entries(format.read(path)?.entries ?? {}));
  } catch (error) {
    isFromNewerRimz = String(error).includes("from a newer rimz");
  }
  const use = (key: string, value: T) => {
    entries.delete(key);
    entries.set(key, value);
    return value;
  };
  return {
    get(key) {
      const value = entries.get(key);
      return value === undefined ? undefined : use(key, value);
    },
    set(key, value) {
      isChanged = true;
      return use(key, value);
    },
    save() {
      if (!isChanged || isFromNewerRimz) return;
      isChanged = false;
      try {
        format.write(path, { entries: Object.fromEntries([...entries].slice(-MOST_ENTRIES)) }, { durable: false });
      } catch {
        // A full or read-only disk must not fail the command that did the judging.
      }
    },
  };
}
