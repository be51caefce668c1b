// The questions that a proof asks about commits. Every answer depends on ids alone, so each is asked once.
import { gitFailure } from "../../../git/failure.ts";
import type { RawPath } from "../../../git/raw-paths.ts";
import type { Scratch } from "../../../git/scratch.ts";
import { batched, memoize } from "../memo.ts";
import { historyReader } from "./history.ts";

/** `MODE ID` of a file, link or submodule, or ABSENT. */
export type Version = string;
export const ABSENT: Version = "";

export interface Change {
  path: RawPath;
  before: Version;
  after: Version;
}

export interface Merge {
  tree: string;
  isClean: boolean;
  conflicts: string[];
}

export type Objects = ReturnType<typeof readObjects>;

/** Spares rereading a busy file's versions for each commit of a branch, at this much memory. */
const CONTENT_BUDGET = 64_000_000;

export function readObjects(scratch: Scratch) {
  const diff = batched((pairs) => diffAll(scratch, pairs));
  const lines = async (args: string[]) => (await scratch.read(args)).trimEnd().split("\n");
  const changes = memoize(async (from: string, to: string) => (from === to ? [] : diff(`${to} ${from}`)));
  return {
    scratch,
    sides: historyReader(scratch),
    changes,
    merge: memoize((ours: string, theirs: string) => merge(scratch, ours, theirs, () => changes(ours, theirs))),
    /** A scratch commit with the files of `source` and these parents, which is how git 2.38 is told a merge base. */
    graft: memoize(async (source: string, ...parents: string[]) => {
      const args = ["commit-tree", "-m", "graft", ...parents.flatMap((parent) => ["-p", parent]), `${source}^{tree}`];
      return (await scratch.read(args)).trimEnd();
    }),
    /** These commits, less any that another of them descends from. */
    newest: memoize(async (...commits: string[]) =>
      commits.length < 2 ? commits : lines(["merge-base", "--independent", ...commits]),
    ),
    content: contentReader(scratch),
  };
}

export function isFile(version: Version): boolean {
  return version.startsWith("100");
}

function idOf(version: Version): string {
  return version.slice("100644 ".length);
}

async function diffAll(scratch: Scratch, pairs: string[]): Promise<Change[][]> {
  const args = ["diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const fields = (await scratch.read(args, `${pairs.join("\n")}\n`)).split("\0").slice(0, -1).values();
  const version = (mode = "", id = "") => (mode === "000000" ? ABSENT : `${mode} ${id}`);
  const diffs: Change[][] = [];
  for (const field of fields) {
    if (field.startsWith(":")) {
      const [oldMode, newMode, oldId, newId] = field.slice(1).split(" ");
      const path = fields.next().value ?? "";
      diffs.at(-1)?.push({ path, before: version(oldMode, oldId), after: version(newMode, newId) });
    } else diffs.push([]);
  }
  return diffs;
}

async function merge(scratch: Scratch, ours: string, theirs: string, changes: () => Promise<Change[]>): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const mayNeed = async () =>
    (await changes()).flatMap(({ before, after }) => [before, after].filter(isFile).map(idOf));
  // A file added to a folder that the target has renamed lands in the new folder.
  const result = await scratch.run([...args, ours, theirs], { config: { "merge.directoryRenames": "true" } }, mayNeed);
  const [tree, ...conflicts] = result.stdout.toString("latin1").split("\0").filter(Boolean);
  if (result.status > 1 || !tree) throw gitFailure(args, result);
  // Git lists a file that gave way to a folder as `PATH~COMMIT`.
  const paths = conflicts.map((path) => path.replace(`~${ours}`, "").replace(`~${theirs}`, ""));
  return { tree, isClean: result.status === 0, conflicts: [...new Set(paths)] };
}

/** Reads a file's bytes, which a partial clone may lack. */
function contentReader(scratch: Scratch): (version: Version) => Promise<string | undefined> {
  const known = new Map<string, Promise<string | undefined>>();
  let size = 0;
  const read = batched(async (ids) => {
    // A proof may do without them.
    await scratch.obtain(ids).catch(() => {});
    const output = await scratch.read(["cat-file", "--batch"], `${ids.join("\n")}\n`);
    size += output.length;
    let offset = 0;
    return ids.map(() => {
      const start = output.indexOf("\n", offset) + 1;
      const [, type, length] = output.slice(offset, start - 1).split(" ");
      offset = type === "missing" ? start : start + Number(length) + 1;
      return type === "missing" ? undefined : output.slice(start, offset - 1);
    });
  });
  return (version) => {
    if (size > CONTENT_BUDGET) {
      known.clear();
      size = 0;
    }
    const content = known.get(version) ?? read(idOf(version));
    known.set(version, content);
    return content;
  };
}
