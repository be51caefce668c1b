import { join } from "node:path";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";

export type Cache<T> = ReturnType<typeof openCache<T>>;

/** Several answers for each of a thousand trees, in a file that still loads in a few milliseconds. */
const MOST_ENTRIES = 5000;

/** Answers that depend on commit ids alone. Losing them costs time and nothing else. */
export function openCache<T>(commonDir: string, name: string, entry: v.GenericSchema<unknown, T>) {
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
    get(key: string) {
      const value = entries.get(key);
      return value === undefined ? undefined : use(key, value);
    },
    set(key: string, value: T) {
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
