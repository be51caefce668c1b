// Git runs a filter from the top of the tree, where `sh tidy.sh` or `python -m tidy` would find an agent's own code.
import { choiceFormat } from "./choice.ts";
import type { Setting } from "./repository/config-text.ts";
import { choicePath } from "./site.ts";

const SELF_CONTAINED = /^"?(\/\S*\/)?git-(lfs|crypt)"? /;

/** Config that keeps rimz's own git on the host from running those filters. Empty for a tree that was never confined. */
export function withoutFilters(adminDir: string): Record<string, string> {
  const keys = distrustedFilters(adminDir).flatMap((name) =>
    ["clean", "smudge", "process", "required"].map((key) => `filter.${name}.${key}`),
  );
  return Object.fromEntries(keys.map((key) => [key, ""]));
}

/** They are noted with the tree's choice, which comes back with a restored tree. Needs the isolation lock. */
export function noteFilters(adminDir: string, settings: Setting[]): void {
  const record = choiceFormat.read(choicePath(adminDir));
  const names = settings
    .filter(([, command]) => !SELF_CONTAINED.test(command))
    .flatMap(([key]) => /^filter\.(.+)\.(?:clean|smudge|process)$/.exec(key)?.[1] ?? []);
  const filters = [...new Set(names)];
  if (record && filters.join() !== (record.filters ?? []).join())
    choiceFormat.write(choicePath(adminDir), { ...record, filters });
}

function distrustedFilters(adminDir: string): string[] {
  try {
    return choiceFormat.read(choicePath(adminDir))?.filters ?? [];
  } catch {
    // A damaged record is reported where the choice is read, and must not stop the tree from being listed or saved.
    return [];
  }
}
