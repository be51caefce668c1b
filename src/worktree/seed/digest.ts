import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { entryAt } from "../../base/files.ts";

const LARGEST_DIGEST = 16 * 2 ** 20;

/** Changes whenever the file does. Null if there is none. */
export function digestOf(file: string): string | null {
  const entry = entryAt(file);
  if (!entry) return null;
  const byTime = `changed at ${entry.ctimeMs}`;
  if (!entry.isFile() || entry.size > LARGEST_DIGEST) return byTime;
  try {
    return createHash("sha256").update(readFileSync(file)).digest("hex");
  } catch {
    return byTime;
  }
}
