// Some CLIs take rimz's instructions as a JSON config in a variable, where the user may have settings of their own.
import { join } from "node:path";
import stripJsonComments from "strip-json-comments";
import { RimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import { isTable } from "../config/shape.ts";

type Table = Record<string, unknown>;

/** Both JSON objects in one, or else `later`. */
export function joinObjects(earlier: string | undefined, later: string): string {
  const [first, second] = [objectIn(earlier ?? ""), objectIn(later)];
  return first && second ? JSON.stringify(joined(second, first)) : later;
}

/** If a kind's value is a JSON object or a list of folders, and the user has one too, both in one. Their settings win. */
export function withUserSettings(name: string, ours: string, theirs: string | undefined): string | undefined {
  if (name.startsWith("RIMZ_")) return undefined;
  if (name.endsWith("_DIRS")) return theirs && [...theirs.split(",").filter(isUsers), ours].join();
  const added = objectIn(ours);
  if (!added || !theirs?.trim()) return undefined;
  const own = objectIn(theirs);
  if (!own)
    throw new RimzError(
      "INVALID_CONFIG",
      `${name} is not a JSON object, so rimz cannot add the agent's instructions to it`,
      `correct ${name}, or unset it`,
    );
  const isInherited = Object.values(own).some((items) => Array.isArray(items) && !items.every(isUsers));
  return JSON.stringify(joined(isInherited ? usersPart(own) : own, added));
}

/** What is added comes last, since of opencode's permissions the last that matches counts. */
function joined(own: Table, added: Table): Table {
  const all = Object.entries(added).map(([key, value]) => {
    const theirs = own[key];
    if (Array.isArray(theirs) && Array.isArray(value)) return [key, [...theirs, ...value]];
    return [key, isTable(theirs) && isTable(value) ? joined(theirs, value) : (theirs ?? value)];
  });
  return { ...own, ...Object.fromEntries(all) };
}

/** An agent that launches another passes on the variable with its own instructions and tools in it. */
function usersPart(table: Table): Table {
  const kept = Object.entries(table).filter(([key]) => !/^rimz(_|$)/.test(key));
  const inner = (value: unknown) => (isTable(value) ? usersPart(value) : value);
  return Object.fromEntries(
    kept.map(([key, value]) => [key, Array.isArray(value) ? value.filter(isUsers) : inner(value)]),
  );
}

function isUsers(item: unknown): boolean {
  return !String(item).startsWith(join(rimzHome(), "conversations"));
}

function objectIn(text: string): Table | undefined {
  try {
    const value: unknown = JSON.parse(stripJsonComments(text, { trailingCommas: true }));
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
