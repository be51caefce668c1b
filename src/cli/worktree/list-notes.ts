// What `worktree list` says under its table.
import { shortPath } from "../../base/paths.ts";
import { plural, printable } from "../../base/text.ts";
import { shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { currentTry } from "../../git/try-record.ts";
import { listAdoptable } from "../../worktree/adopt.ts";
import type { Assessment } from "../../worktree/gate/assess.ts";
import { findDivergence } from "../../worktree/pull-request/divergence.ts";
import { paint } from "../output.ts";
import { fileList } from "./receipts.ts";

export async function listNotes(repo: Repository, assessments: Assessment[]): Promise<string> {
  const diverged = await Promise.all(assessments.map((assessment) => divergenceNote(repo, assessment)));
  const tried = currentTry(repo);
  const adoptable = (await listAdoptable(repo)).map(shortPath);
  const notes = [
    ...diverged,
    tried &&
      `the main checkout is trying ${tried.name}, and has left ${shortRef(tried.left)} (rimz worktree try --back)`,
    adoptable.length > 0 &&
      `${plural(adoptable.length, "worktree")} that rimz did not make: ${fileList(adoptable)} (rimz worktree adopt PATH, or --all)`,
  ];
  return notes.flatMap((note) => (note ? paint.yellow(printable(note)) : [])).join("\n");
}

async function divergenceNote(repo: Repository, { tree, report }: Assessment): Promise<string | undefined> {
  const found = tree.marker && report.state !== "landed" && (await findDivergence(repo, tree));
  if (!found) return undefined;
  const gap = `${plural(found.ahead, "commit")} here and ${found.behind} there`;
  return `${tree.name} has diverged from pull request ${report.fromPr}, by ${gap} (${found.next})`;
}
