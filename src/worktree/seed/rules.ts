// The patterns of .worktreeinclude, in either of its two syntaxes.
import { expandBraces, globMatcher, nameMatcher } from "../../base/glob.ts";
import { fromRoot } from "./manifest.ts";

export type Syntax = "glob" | "gitignore";

export interface Rule {
  line: string;
  negated: boolean;
  matches(path: string, isFolder: boolean): boolean;
  /** Whether a match could lie below this folder: `named` if the pattern leads there, `wild` if only `**` does. */
  reach(folder: string): "named" | "wild" | "none";
  /** Whether the pattern starts with this folder, letter for letter. */
  spellsOut(folder: string): boolean;
}

/** A line has a rule for each alternative of its braces. */
export function compileRules(line: string, syntax: Syntax): Rule[] {
  const negated = line.startsWith("!");
  return expandBraces(negated ? line.slice(1) : line).map((written) => {
    const floats = syntax === "gitignore" && !written.slice(0, -1).includes("/");
    const glob = `${floats ? "**/" : ""}${fromRoot(written)}`;
    const segments = glob.split("/");
    const steps = segments.map(nameMatcher);
    // The commonest kind of line is tried on every file of a large ignored folder, and needs only the name.
    const matchesName = floats && steps[1];
    const matchesGlob = matchesName
      ? (path: string) => matchesName(path.slice(path.lastIndexOf("/") + 1))
      : globMatcher([glob]);

    return {
      line,
      negated,
      matches: (path, isFolder) => (isFolder || !written.endsWith("/")) && matchesGlob(path),
      spellsOut: (folder) => glob.startsWith(`${folder}/`),
      reach(folder) {
        const names = folder.split("/");
        for (const [depth, name] of names.entries()) {
          if (segments[depth] === "**") return segments.includes(names.at(-1) ?? "") ? "named" : "wild";
          if (!steps[depth]?.(name)) return "none";
        }
        return steps.length > names.length ? "named" : "none";
      },
    };
  });
}
