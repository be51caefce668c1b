import * as v from "valibot";
import { Duration, setting, table, Text, wholeNumber } from "../setting.ts";

/** `build`, `dist` and `out` are left out: people keep things there that no build makes. */
export const REGENERABLE = [
  "node_modules",
  "target",
  ".venv",
  "venv",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".gradle",
  ".dart_tool",
  "zig-out",
  ".zig-cache",
];

export const LONGEST_RESTORE_DAYS = 3650;

export const worktreeTable = table(
  {
    dir: setting(
      Text,
      "../{repo}-worktrees",
      "Where new trees go, from the main checkout. {repo} is the repository's name.",
    ),
    base: setting(
      Text,
      undefined,
      'What new trees branch from: "head", "fresh" (the fetched trunk) or any ref. Unset, teams take "fresh" and all else "head".',
    ),
    "include-syntax": setting(
      v.picklist(["glob", "gitignore"]),
      "gitignore",
      'How .worktreeinclude is read: "gitignore", or "glob", which matches from the root and also copies files that git does not ignore.',
    ),
    regenerable: setting(
      v.array(Text),
      REGENERABLE,
      "Ignored folders that a removal deletes without saving: names at any depth, or globs from the root. In this list, target and venv count only where a tool made them.",
    ),
    "restore-days": setting(
      wholeNumber(0, LONGEST_RESTORE_DAYS),
      30,
      "How long a removal can be undone. One that nobody asked for stays longer if it has the only copy of something.",
    ),
    sync: setting(v.boolean(), false, "Install a tree's dependencies from its lockfile."),
    submodules: setting(v.boolean(), false, "Check out submodules in new trees."),
    "push-guard": setting(v.boolean(), false, "Refuse to push a generated branch name until it is renamed."),
    hooks: table(
      {
        created: setting(
          v.string(),
          undefined,
          "A shell command that prepares each new tree. If it fails, the tree is removed.",
        ),
        removing: setting(
          v.string(),
          undefined,
          "A shell command that runs in a tree that is about to be removed. If it fails, the tree stays.",
        ),
        removed: setting(v.string(), undefined, "A shell command that runs after each removal."),
        timeout: setting(Duration, "10m", "How long a hook may run."),
      },
      "Your own commands around a tree's life.",
    ),
  },
  "How trees are made and removed.",
);
