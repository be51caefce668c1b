import { RimzError, suggest } from "../../base/errors.ts";
import type { Context } from "../tree/context.ts";
import { answersTo } from "../tree/names.ts";
import { listSaved, type Saved } from "./records.ts";

/** The newest of `findAllSaved`. What rimz saved in passing counts only if there is nothing else. */
export function findSaved(context: Context, ref: string): Saved {
  const matches = findAllSaved(context, ref);
  return matches.find(({ record }) => !["unfinished", "refreshed"].includes(record.kind)) ?? matches[0];
}

/** The records for an id, a name or a path, else for a branch, newest first. Throws NOT_FOUND if there are none. */
export function findAllSaved(context: Context, ref: string): [Saved, ...Saved[]] {
  const all = listSaved(context);
  const named = all.filter(({ id, record }) => id === ref || answersTo(record.marker, ref) || record.path === ref);
  const [newest, ...older] = named.length > 0 ? named : all.filter(({ record }) => record.branch === ref);
  if (newest) return [newest, ...older];
  const hint = suggest(
    ref,
    all.map(({ record }) => record.name),
    "`rimz worktree restore` lists what can come back",
  );
  throw new RimzError("NOT_FOUND", `nothing is saved for \`${ref}\``, hint);
}
