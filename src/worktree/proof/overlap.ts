// Which trees could conflict at all, so that the radar merges few pairs.
import * as v from "valibot";
import { ancestorsOf } from "../../git/raw-paths.ts";
import { type Change, isFile, type Objects } from "./content/objects.ts";

export const Edit = v.object({
  path: v.string(),
  /** For a text file: the version that was edited, and the lines of it outside which nothing changed. */
  lines: v.optional(v.object({ of: v.string(), first: v.number(), last: v.number() })),
});
export type Edit = v.InferOutput<typeof Edit>;

/** A tree that changes more files than this is compared by path alone, which spares reading them. */
const MOST_FILES_READ = 30;

export function editsOf({ content }: Objects, changes: Change[]): Promise<Edit[]> {
  return Promise.all(
    changes.map(async ({ path, before, after }) => {
      if (changes.length > MOST_FILES_READ || !isFile(before) || !isFile(after)) return { path };
      const [original, edited] = await Promise.all([content(before), content(after)]);
      if (!original || !edited || original.includes("\0") || edited.includes("\0")) return { path };
      return { path, lines: { of: before, ...spanOf(original.split("\n"), edited.split("\n")) } };
    }),
  );
}

export function overlaps(ours: Edit[], theirs: Edit[]): boolean {
  return overlappingPairs([{ edits: ours }, { edits: theirs }]).length > 0;
}

/** Two edits overlap at one path, unless they keep to separate lines, and where one's file is the other's folder. */
export function overlappingPairs<T extends { edits: Edit[] }>(trees: T[]): [T, T][] {
  const byPath = new Map<string, { index: number; tree: T; edit: Edit }[]>();
  for (const [index, tree] of trees.entries()) {
    for (const edit of tree.edits) {
      if (!byPath.has(edit.path)) byPath.set(edit.path, []);
      byPath.get(edit.path)?.push({ index, tree, edit });
    }
  }
  const pairs = new Map<number, [T, T]>();
  for (const [index, tree] of trees.entries()) {
    for (const edit of tree.edits) {
      for (const other of [edit.path, ...ancestorsOf(edit.path)].flatMap((path) => byPath.get(path) ?? [])) {
        const key = Math.min(index, other.index) * trees.length + Math.max(index, other.index);
        if (other.index !== index && !pairs.has(key) && !areApart(edit, other.edit)) pairs.set(key, [tree, other.tree]);
      }
    }
  }
  return [...pairs.values()];
}

function areApart({ lines: a }: Edit, { lines: b }: Edit): boolean {
  return a !== undefined && a.of === b?.of && (a.last < b.first || b.last < a.first);
}

/** Among repeated lines a diff may place an edit anywhere in the run, so the span covers it, and one line either side. */
function spanOf(original: string[], edited: string[]): { first: number; last: number } {
  const sharedStart = (a: string[], b: string[]) =>
    [...a, undefined].findIndex((line, at) => line === undefined || line !== b[at]);
  const start = sharedStart(original, edited);
  const end = original.length - sharedStart(original.toReversed(), edited.toReversed());
  const slack = Math.max(0, original.length - edited.length);
  return { first: Math.min(start, end - slack) - 1, last: Math.max(start + slack, end) + 1 };
}
