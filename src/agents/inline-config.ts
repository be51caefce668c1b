// Some CLIs take rimz's instructions as a JSON config in a variable, where the user may have settings of their own.
import { join } from "node:path";
import stripJsonComments from "strip-json-comments";
import { RimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import { isTable } from "../config/shape.ts";

/** If a kind's value is a JSON object and the user has one too, both in one: their settings win, and lists are joined. */
export function withUserSettings(name: string, ours: string, theirs: string | undefined): string | undefined {
  const added = objectIn(ours);
  if (!added || !theirs?.trim()) return undefined;
  const own = objectIn(theirs);
  if (!own)
    throw new RimzError(
      "INVALID_CONFIG",
      `${name} is not a JSON object, so rimz cannot add the agent's instructions to it`,
      `correct ${name}, or unset it`,
    );
  const lists = Object.entries(added).flatMap(([key, items]) =>
    Array.isArray(items) && Array.isArray(own[key]) ? [[key, [...own[key].filter(isUsers), ...items]]] : [],
  );
  return JSON.stringify({ ...added, ...own, ...Object.fromEntries(lists) });
}

/** An agent that launches another passes on the variable with its own instructions in it. */
function isUsers(item: unknown): boolean {
  return !String(item).startsWith(join(rimzHome(), "conversations"));
}

function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(stripJsonComments(text, { trailingCommas: true }));
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
