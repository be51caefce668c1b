// Whether a checkout holds code that its user has not vouched for. It is read here, for every call, so that no caller
// can forget to say so.
import { join } from "node:path";
import { readText } from "../base/files.ts";
import { currentTry } from "./try-record.ts";

export const MARKER_FILE = "rimz-worktree.json";
export const ISOLATION_FILE = "rimz-isolation.json";

/** True for a pull request's tree, a confined one, a main checkout that tries either, and when the records cannot be read. */
export function holdsForeignCode(adminDir: string): boolean {
  const differs = (file: string, field: string, trusted: unknown) => {
    const text = readText(join(adminDir, file));
    return text !== undefined && JSON.parse(text)[field] !== trusted;
  };
  try {
    if (currentTry({ commonDir: adminDir })?.foreign) return true;
    return differs(MARKER_FILE, "untrusted", false) || differs(ISOLATION_FILE, "mode", "host");
  } catch {
    return true;
  }
}
