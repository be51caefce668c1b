// Everything that rimz stores is a JSON record with a version, written atomically and read through a schema.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { messageOf, RimzError, toRimzError } from "./errors.ts";
import { readText, replaceFile } from "./files.ts";
import type { Reporter } from "./reporter.ts";

export interface RecordFormat<T> {
  /** The record at `path`, or undefined if there is none. Throws if it is damaged or from a newer rimz. */
  read(path: string): T | undefined;
  /** The same, but one that cannot be read counts as absent, with a warning if there is someone to tell. */
  tryRead(path: string, reporter?: Pick<Reporter, "warn">): T | undefined;
  /** Writes owner-only. `durable: false` skips the flush to disk, for what a power cut may lose. */
  write(path: string, record: T, options?: { durable?: boolean }): void;
}

const Versioned = v.looseObject({ version: v.pipe(v.number(), v.integer(), v.minValue(1)) });

export function recordFormat<T extends object>(
  kind: string,
  version: number,
  schema: v.GenericSchema<unknown, T>,
): RecordFormat<T> {
  return {
    read(path) {
      try {
        const text = readText(path);
        if (text === undefined) return undefined;
        const stored = v.parse(Versioned, JSON.parse(text));
        if (stored.version <= version) return v.parse(schema, stored);
        throw new RimzError(
          "ERROR",
          `the ${kind} ${path} is version ${stored.version}, from a newer rimz; this one reads version ${version}`,
          "upgrade rimz; the record was left untouched",
        );
      } catch (error) {
        if (error instanceof RimzError) throw error;
        throw new RimzError(
          "ERROR",
          `the ${kind} ${path} cannot be read: ${messageOf(error)}`,
          "repair or delete that file",
        );
      }
    },
    tryRead(path, reporter) {
      try {
        return this.read(path);
      } catch (error) {
        const { message, hint } = toRimzError(error);
        reporter?.warn(`${message}; ${hint}`);
        return undefined;
      }
    },
    write(path, record, { durable = true } = {}) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      replaceFile(path, `${JSON.stringify({ version, ...record }, null, 2)}\n`, { flush: durable });
    },
  };
}

/** These fields alone, for what leaves rimz. */
export function pick<T, K extends keyof T>(value: T, ...keys: K[]): Pick<T, K> {
  return Object.fromEntries(keys.flatMap((key) => (value[key] === undefined ? [] : [[key, value[key]]]))) as Pick<T, K>;
}
