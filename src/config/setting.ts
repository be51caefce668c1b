// The pieces that config tables are made of. Descriptions become the commented default config and the reference.
import * as v from "valibot";
import { readDuration } from "../base/duration.ts";

/** A key with a default, or without one when `fallback` is undefined. */
export function setting<S extends v.GenericSchema, const D extends v.Default<S, undefined>>(
  schema: S,
  fallback: D,
  description: string,
) {
  return { ...v.optional(schema, fallback), description };
}

/** A table that may be left out. Every key in it must be a `setting` or another table. */
export function table<E extends v.ObjectEntries>(entries: E, description: string): Table<E> {
  const schema = v.object(entries, "expected a table");
  return { ...v.optional(schema, {} as v.InferInput<typeof schema>), description };
}

type Table<E extends v.ObjectEntries, S extends v.GenericSchema = v.ObjectSchema<E, string>> = v.OptionalSchema<
  S,
  v.InferInput<S>
> & { description: string };

export const Text = v.pipe(v.string(), v.nonEmpty("expected some text"));

export const Duration = v.pipe(
  v.union([v.string(), v.number()]),
  v.check((written) => readDuration(written) !== undefined, 'expected a duration such as "90s" or "10m"'),
);

export function wholeNumber(least: number, most: number) {
  const message = `expected a whole number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}
