// Globs as git reads them, and braces too. A regular expression would take exponential time over `*a*a*a*a*b`.
import { RimzError } from "./errors.ts";

/** Stands for any number of items: `*` among characters, and `**` among folders. */
const ANY = Symbol();
type Step = typeof ANY | ((item: string) => boolean);

const LONGEST_GLOB = 4096;
const MOST_ALTERNATIVES = 256;

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gs;
const SET_MEMBER = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gs;
const INNERMOST_BRACES = /(?<!\\)\{([^{},]*,[^{}]*)\}/;
const NAMED_SETS = new Map([
  ["alnum", /[a-z\d]/i],
  ["alpha", /[a-z]/i],
  ["blank", /[ \t]/],
  ["cntrl", /\p{Cc}/u],
  ["digit", /\d/],
  ["graph", /[!-~]/],
  ["lower", /[a-z]/],
  ["print", /[ -~]/],
  ["punct", /[!-/:-@[-`{-~]/],
  ["space", /\s/],
  ["upper", /[A-Z]/],
  ["xdigit", /[a-f\d]/i],
]);

/** Tests a whole path against any of the globs. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const alternatives = globs.flatMap(expandBraces).map((glob) =>
    // `a/**` is what lies in `a`, and not `a` itself.
    glob
      .replace(/(^|\/)\*\*$/, "$1**/*")
      .split("/")
      .map((segment): Step => (segment === "**" ? ANY : nameMatcher(segment))),
  );
  return (path) => {
    const names = path.split("/");
    return alternatives.some((steps) => follows(steps, names));
  };
}

/** Tests one name. It also matches as it is written, since web projects have folders such as `[id]`. */
export function nameMatcher(segment: string): (name: string) => boolean {
  if (!/[*?[\\]/.test(segment)) return (name) => name === segment;
  const steps = (segment.replace(/(?<![\\*])\*+/g, "*").match(TOKEN) ?? []).map(characterStep);
  return (name) => name === segment || follows(steps, name);
}

/** The glob as it is written, and each that its braces stand for. */
export function expandBraces(glob: string): string[] {
  const refuse = (problem: string) =>
    new RimzError("USAGE", `the pattern \`${glob.slice(0, 60)}\` ${problem}`, "split it into simpler patterns");
  if (glob.length > LONGEST_GLOB) throw refuse(`is longer than ${LONGEST_GLOB} characters`);
  const [pending, plain] = [new Set([glob]), new Set([glob])];
  for (const text of pending) {
    const [braces, choices] = INNERMOST_BRACES.exec(text) ?? [];
    if (braces)
      for (const choice of choices?.split(",") ?? []) pending.add(text.replace(INNERMOST_BRACES, () => choice));
    else plain.add(text);
    if (pending.size > 2 * MOST_ALTERNATIVES) throw refuse(`has more than ${MOST_ALTERNATIVES} alternatives`);
  }
  return [...plain];
}

function characterStep(token: string): Step {
  if (token === "*") return ANY;
  if (token === "?") return () => true;
  if (token.length < 3) return (character) => character === token.at(-1);
  const negated = /^\[[!^]./s.test(token.slice(0, -1));
  const members = [...token.slice(negated ? 2 : 1, -1).matchAll(SET_MEMBER)];
  return (character) =>
    negated !==
    members.some(([, named, first = "", last = first]) =>
      named ? NAMED_SETS.get(named)?.test(character) : character === first || (first < character && character <= last),
    );
}

/** After a mismatch only the latest `ANY` takes one more item: whatever an earlier one could take, it can too. */
function follows(steps: Step[], items: ArrayLike<string>): boolean {
  let [next, afterAny, takenUpTo] = [0, -1, 0];
  for (let at = 0; at < items.length;) {
    const step = steps[next++];
    if (step === ANY) [afterAny, takenUpTo] = [next, at];
    else if (step?.(items[at] ?? "")) at++;
    else if (afterAny < 0) return false;
    else [next, at] = [afterAny, ++takenUpTo];
  }
  return steps.slice(next).every((step) => step === ANY);
}
