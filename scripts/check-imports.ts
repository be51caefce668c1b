// Fails when a folder of src/ imports from one above it, when the files and subfolders of any folder import each other
// in a circle, or when code goes around one of the gateways that make the safe way the only way. Types count too.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sourcesIn } from "./sources.ts";

const LAYERS = [
  "index.ts",
  "library",
  "mcp",
  "cli",
  "status",
  "swarm",
  "tasks",
  "review",
  "land",
  "launch",
  "room",
  "terminal",
  "worktree",
  "sandbox",
  "agents",
  "forge",
  "layout",
  "git",
  "config",
  "base",
];

/** What only the listed files and folders may do. */
const GATEWAYS: { rule: string; pattern: RegExp; allowed: string[] }[] = [
  {
    rule: "starts git itself; take the `git` of a repository or a tree",
    pattern: /\b(new|extends) (Checkout)?Git\b|\b(spawn|exec|run)\w*\(\s*\[?"git"/,
    allowed: ["git/"],
  },
  {
    rule: "starts a program by itself; for one in a tree, use worktree/run-command.ts",
    pattern: /\b(runCaptured|runInForeground)\(/,
    // A headless launch need not be in a tree, and the `removed` hook no longer has one. Nor has ssh, or a loop's guard.
    allowed: [
      "base/child/",
      "worktree/run-command.ts",
      "worktree/hooks.ts",
      "tasks/loops/fire.ts",
      "launch/headless.ts",
      "cli/host.ts",
    ],
  },
  {
    rule: "listens for a signal itself; use base/interrupts.ts",
    pattern: /\bprocess\.(on|once|prependListener)\((signal|"SIG(INT|TERM|HUP|QUIT))/,
    allowed: ["base/interrupts.ts"],
  },
  {
    rule: "opens a repository without recovering it; call `openContext`",
    pattern: /\bopenRepository\b/,
    // The last two must change nothing at all.
    allowed: ["git/", "worktree/open.ts", "launch/launch-context.ts", "cli/doctor/", "cli/completion/"],
  },
  {
    rule: "looks where the caller stands, and so ignores --root; use base/working-folder.ts",
    pattern: /\b(open\w+|findRepository|configAround|treeAround)\(\s*("\."|process\.cwd\(\))/,
    allowed: [],
  },
];

const layerOf = (file: string) => LAYERS.indexOf(file.split("/")[0] ?? "");

/** What each file or subfolder imports from its siblings, with one import that shows it. */
const uses = new Map<string, Map<string, string>>();

function noteImport(file: string, target: string): void {
  const [from, to] = [file.split("/"), target.split("/")];
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  const [user, used] = [from.slice(0, depth).join("/"), to.slice(0, depth).join("/")];
  uses.set(user, (uses.get(user) ?? new Map<string, string>()).set(used, `src/${file} imports src/${target}`));
}

const explored = new Set<string>();

function circlesFrom(part: string, path: { part: string; step: string }[] = []): string[] {
  const start = path.findIndex((earlier) => earlier.part === part);
  if (start >= 0) return [["a circle:", ...path.slice(start).map(({ step }) => step)].join("\n  ")];
  if (explored.has(part)) return [];
  explored.add(part);
  return [...(uses.get(part) ?? [])].flatMap(([next, step]) => circlesFrom(next, [...path, { part, step }]));
}

const faults = sourcesIn("src").flatMap((file) => {
  if (layerOf(file) < 0) return [`src/${file} is in no layer`];
  const source = readFileSync(join("src", file), "utf8");
  const bypasses = GATEWAYS.filter(
    ({ pattern, allowed }) => pattern.test(source) && !allowed.some((prefix) => file.startsWith(prefix)),
  );
  const targets = [...source.matchAll(/(?:from|import)\s*\(?"(\.[^"]*)"/g)]
    .map(([, specifier = ""]) => join(dirname(file), specifier))
    .filter((target) => !target.startsWith(".."));
  for (const target of targets) noteImport(file, target);
  const upwards = targets
    .filter((target) => layerOf(target) < layerOf(file))
    .map((target) => `src/${file} imports upwards, from src/${target}`);
  return [...upwards, ...bypasses.map(({ rule }) => `src/${file} ${rule}`)];
});
faults.push(...[...uses.keys()].flatMap((part) => circlesFrom(part)));

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
