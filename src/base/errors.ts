import { distance } from "fastest-levenshtein";

export const EXIT_CODES = {
  GIT_FAILED: 1,
  HOOK_FAILED: 1,
  MISSING_DEPENDENCY: 1,
  TIMEOUT: 1,
  ERROR: 1,
  USAGE: 2,
  INVALID_NAME: 2,
  INVALID_LAYOUT: 2,
  INVALID_CONFIG: 2,
  NOT_A_REPO: 2,
  AMBIGUOUS_REF: 2,
  NOT_FOUND: 3,
  FETCH_FAILED: 4,
  NAME_TAKEN: 5,
  BRANCH_EXISTS: 5,
  BRANCH_IN_USE: 5,
  TREE_KEPT: 5,
  DIRTY: 5,
  MERGE_CONFLICT: 5,
  NEEDS_CONFIRMATION: 5,
  LOCK_HELD: 5,
  POOL_FULL: 5,
  LEASE_MISMATCH: 5,
  NO_LIVE_AGENT: 5,
  ISOLATION_MISMATCH: 5,
  AGENT_BLOCKED: 6,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** The one error that rimz raises: `message` names the cause and `hint` the fix. */
export class RimzError extends Error {
  override readonly name = "RimzError";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error, or a RimzError, with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export const FREE_SOME_SPACE = "the disk is full: free some space, then run the command again";

/** As Node, git and tar each put it. */
export function isOutOfSpace(error: unknown): boolean {
  return /ENOSPC|EDQUOT|no space left|quota exceeded|out of diskspace|wrote only \d+ of/i.test(messageOf(error));
}

/** The fix, if the system refused a write for its size. A program that exceeds `ulimit -f` is killed by SIGXFSZ. */
export function hintForRefusedWrite(error: unknown): string | undefined {
  if (isOutOfSpace(error)) return FREE_SOME_SPACE;
  if (!/EFBIG|SIGXFSZ|file too large|file size limit/i.test(messageOf(error))) return undefined;
  return "a file is over the size limit of this shell or its disk: raise `ulimit -f`, or use another disk";
}

export function tooLongToStart(what: string): RimzError {
  return new RimzError(
    "USAGE",
    `${what} is longer than the system lets a program start with`,
    "put long text in a file and pass its name, and unset large variables",
  );
}

export function toRimzError(error: unknown): RimzError {
  if (error instanceof RimzError) return error;
  if (hasCode(error, "E2BIG")) return tooLongToStart("a command line with its environment");
  const hint = hintForRefusedWrite(error) ?? "run it again with RIMZ_DEBUG=1 to see where it failed";
  if (hasCode(error, "EFBIG")) return new RimzError("ERROR", "a file is too large to be written here", hint);
  return new RimzError("ERROR", messageOf(error), hint);
}

/** `written`, if it is one of the `names` that a flag takes. */
export function oneOf<T extends string>(names: readonly T[], written: string, what: string, flag: string): T {
  const name = names.find((known) => known === written);
  if (name) return name;
  throw new RimzError(
    "USAGE",
    `unknown ${what} \`${written}\``,
    suggest(written, names, `${flag} takes ${names.join(", ")}`),
  );
}

/** A hint that names the candidates close to a mistyped `name`, followed by `advice`. */
export function suggest(name: string, candidates: Iterable<string | { name: string }>, advice: string): string {
  const tolerance = Math.max(1, Math.ceil(name.length / 3));
  const close = [...new Set(Array.from(candidates, (one) => (typeof one === "string" ? one : one.name)))]
    .filter((candidate) => distance(name, candidate) <= tolerance || (name.length > 2 && candidate.startsWith(name)))
    .sort((a, b) => distance(name, a) - distance(name, b))
    .slice(0, 3);
  return close.length > 0 ? `did you mean ${close.map((match) => `\`${match}\``).join(" or ")}? ${advice}` : advice;
}
