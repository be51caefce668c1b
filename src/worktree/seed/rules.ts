// The patterns of .worktreeinclude, in either of its two syntaxes.
import picomatch from "picomatch";
import { fromRoot } from "./manifest.ts";

export type Syntax = "glob" | "gitignore";

export interface Rule {
  line: string;
  negated: boolean;
  matches(path: string, isFolder: boolean): boolean;
  /** Whether a match could lie below this folder: `named` if the pattern spells the folder out, `wild` if only `**` leads in. */
  reach(folder: string): "named" | "wild" | "none";
}

export function compileRule(line: string, syntax: Syntax): Rule {
  const negated = line.startsWith("!");
  const written = negated ? line.slice(1) : line;
  const floats = syntax === "gitignore" && !written.slice(0, -1).includes("/");
  const glob = `${floats ? "**/" : ""}${fromRoot(written)}`;
  const matchesGlob = matcher(glob, syntax);
  // A brace can hold a slash, and then the pattern has no plain list of segments.
  const segments = /\{[^}]*\//.test(glob) ? ["**"] : glob.split("/");
  const steps = segments.map((segment) => ({ segment, matches: matcher(segment, syntax) }));

  return {
    line,
    negated,
    matches: (path, isFolder) => (isFolder || !written.endsWith("/")) && matchesGlob(path),
    reach(folder) {
      const names = folder.split("/");
      for (const [depth, name] of names.entries()) {
        const step = steps[depth];
        if (step?.segment === "**") return segments.includes(names.at(-1) ?? "") ? "named" : "wild";
        if (!step?.matches(name)) return "none";
      }
      return steps.length > names.length ? "named" : "none";
    },
  };
}

function matcher(glob: string, syntax: Syntax): (path: string) => boolean {
  if (glob === "") return () => false;
  // Parentheses are plain characters in both syntaxes, and common in the folder names of web projects.
  const literal = glob.replace(/(?<!\\)[()|"]/g, "\\$&");
  const test = picomatch(literal, {
    dot: true,
    nonegate: true,
    noextglob: true,
    posix: true,
    strictSlashes: true,
    nobrace: syntax === "gitignore",
  });
  return (path) => path === glob || test(path);
}
