import { RimzError } from "./errors.ts";

const UNITS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)(ms|[dhms])/g;
const LONGEST = 3650 * 86_400_000;

/** Node's timers fire at once when asked to wait longer than this, about 24 days. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Milliseconds in a duration such as `30s`, `1h30m` or `7d`. A bare number counts seconds. */
export function readDuration(written: string | number): number | undefined {
  const text = /^[\d.]+$/.test(String(written)) ? `${written}s` : String(written);
  if (text.replace(PART, "").trim() !== "") return undefined;
  const total = [...text.matchAll(PART)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0),
    0,
  );
  return total > 0 && total <= LONGEST ? Math.ceil(total) : undefined;
}

export function parseDuration(written: string, flag: string): number {
  const duration = readDuration(written);
  if (duration !== undefined) return duration;
  throw new RimzError(
    "USAGE",
    `${flag}: \`${written}\` is not a duration`,
    "write it like 90s, 30m, 1h30m or 7d, up to ten years",
  );
}

export function ageOf(time: string): string {
  return formatDuration(Math.max(1000, Date.now() - Date.parse(time)));
}

/** A duration in its largest whole unit, such as `3h`. */
export function formatDuration(milliseconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => milliseconds >= size) ?? ["s", 1000];
  return `${Math.max(0, Math.floor(milliseconds / size))}${unit}`;
}
