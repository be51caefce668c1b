// What a candidate's commits change: how much, and whether they weaken the tests.
import type { Repository } from "../../git/repository.ts";
import type { Candidate } from "../records.ts";
import { flagFor } from "./flags.ts";
import { findRemovedTests, findSkippedTests, type TestFile } from "./removed-tests.ts";
import { isTestData, mayHoldTests, staysInReach } from "./test-files.ts";

interface Change {
  before: string;
  after: string;
  insertions: number;
  deletions: number;
}

/** A longer file is generated, and only its deletion is noticed. */
const LARGEST_TEST_FILE = 4 * 2 ** 20;

export async function measureChanges(
  repo: Repository,
  base: string,
  head: string,
  testCommand: string,
): Promise<Pick<Candidate, "changes" | "flags">> {
  const changes = await listChanges(repo, base, head);
  const sum = (key: "insertions" | "deletions") => changes.reduce((total, change) => total + change[key], 0);
  return {
    changes: { files: changes.length, insertions: sum("insertions"), deletions: sum("deletions") },
    flags: await findFlags(repo, base, head, changes, testCommand),
  };
}

async function findFlags(
  repo: Repository,
  base: string,
  head: string,
  all: Change[],
  testCommand: string,
): Promise<Candidate["flags"]> {
  const changes = all.filter(({ before, after }) => mayHoldTests(before) || mayHoldTests(after) || isTestData(before));
  if (changes.length === 0) return [];
  const read = (commit: string, side: "before" | "after") =>
    readFiles(repo, commit, new Set(changes.map((change) => change[side])));
  const [was, is] = await Promise.all([read(base, "before"), read(head, "after")]);

  const lostData = changes.filter(
    ({ before, after }) => isTestData(before) && was.get(before) && !(isTestData(after) && is.get(after)?.trim()),
  );
  const files = changes.flatMap(({ before, after }): TestFile[] => {
    const old = (mayHoldTests(before) && was.get(before)) || "";
    const now = (mayHoldTests(after) && is.get(after)) || "";
    return [
      {
        before: { path: before, text: old },
        after: { path: after, text: staysInReach(before, after, testCommand) ? now : "" },
      },
    ];
  });
  return [
    ...flagFor("deleted-tests", [...findRemovedTests(files), ...lostData.map(({ before }) => before)]),
    ...flagFor("skipped-tests", findSkippedTests(files)),
  ];
}

async function listChanges({ git }: Repository, base: string, head: string): Promise<Change[]> {
  const fields = (await git.fields(["diff-tree", "-r", "-z", "-M", "--numstat", base, head])).values();
  const changes: Change[] = [];
  for (const field of fields) {
    // A binary file has dashes for counts. A rename has no path here, and both in the next two fields.
    const [, insertions, deletions, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const [before = "", after = ""] = path ? [path, path] : [fields.next().value, fields.next().value];
    changes.push({ before, after, insertions: Number(insertions) || 0, deletions: Number(deletions) || 0 });
  }
  return changes;
}

/** The text of each of these paths that the commit has, one byte to a character. */
async function readFiles({ git }: Repository, commit: string, paths: Set<string>): Promise<Map<string, string>> {
  const blobs = (await git.fields(["ls-tree", "-r", "-z", "--long", "--full-tree", commit])).flatMap((line) => {
    const [, id, size, path = ""] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    return paths.has(path) ? { id, size: Number(size), path } : [];
  });
  const readable = blobs.filter(({ size }) => size <= LARGEST_TEST_FILE);
  const output = await git.bytes(["cat-file", "--batch"], { input: readable.map(({ id }) => `${id}\n`).join("") });
  const texts = new Map(blobs.map(({ path, id }) => [path, `blob ${id}`]));
  let offset = 0;
  for (const { path, size } of readable) {
    const start = output.indexOf("\n", offset) + 1;
    texts.set(path, output.toString("latin1", start, start + size));
    offset = start + size + 1;
  }
  return texts;
}
