import { toRimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";

/** A `note` is about something optional, and a `warning` fails only under --strict. */
export type Finding = { name: string; detail: string } & (
  | { level: "ok"; fix: null }
  | { level: "note" | "warning" | "failure"; fix: string }
);

export function passed(name: string, detail: string): Finding {
  return { name, level: "ok", detail, fix: null };
}

export function faultOf(name: string, error: unknown, level: "warning" | "failure" = "failure"): Finding {
  const { message, hint } = toRimzError(error);
  return { name, level, detail: message, fix: hint };
}

export function editCommand(path: string): string {
  return `\${EDITOR:-vi} ${shellLine([path])}`;
}

/** A check that throws has found something, and must not keep the others from reporting. */
export async function attempt(
  name: string,
  check: () => Finding | Finding[] | Promise<Finding | Finding[]>,
): Promise<Finding[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    return [faultOf(name, error)];
  }
}
