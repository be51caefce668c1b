import { type FSWatcher, watch } from "node:fs";
import { logError } from "./log.ts";

/** Watches a folder for a nicety that the room can do without, as it must when the system has no watches left. */
export function watchQuietly(folder: string, onChange: (name: string) => void): FSWatcher | undefined {
  try {
    return watch(folder, (_, name) => onChange(name ?? "")).on("error", logError);
  } catch (error) {
    logError(error);
    return undefined;
  }
}
