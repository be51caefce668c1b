import type { Candidate } from "../records.ts";

type Flag = Candidate["flags"][number];

const PATHS_KEPT = 20;

/** None if there are no paths. */
export function flagFor(flag: Flag["flag"], paths: string[]): Flag[] {
  return paths.length > 0 ? [{ flag, paths: [...new Set(paths)].slice(0, PATHS_KEPT) }] : [];
}

export function describeFlag({ flag, paths }: Flag): string {
  if (flag === "fewer-tests") return "ran fewer tests than the base";
  return `${flag.replace("-", " ")} in ${paths.join(", ")}`;
}
