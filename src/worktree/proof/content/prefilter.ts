// Rules out candidates without a trial merge each. Git merges an edit with no change only into a file that has the
// same lines with the same neighbours, so each pair of adjacent lines that the edit made must be there, in order.
import type { Candidate } from "./candidates.ts";
import { ABSENT, type Change, isFile, type Objects } from "./objects.ts";

/** Past this many files, a lone survivor is probably the witness, and a trial merge says so sooner. */
const FILES_FOR_ONE = 3;

/** The candidates that may hold the changes. It never proves anything. */
export async function prefilter(
  { content }: Objects,
  changes: Change[],
  candidates: Candidate[],
): Promise<Candidate[]> {
  let survivors = candidates;
  let filesRead = 0;
  // A new file may be a deleted one renamed, so the lines of those are not the work's own either.
  const deleted = changes.filter(({ after }) => after === ABSENT).map(({ before }) => before);
  for (const { path, before, after } of changes) {
    if (survivors.length < (filesRead < FILES_FOR_ONE ? 1 : 2)) break;
    const versionsIn = ({ state }: Candidate) => [...(state.get(path)?.values() ?? [])];
    const doubtful = [...new Set(survivors.flatMap(versionsIn))].filter((found) => found !== after && isFile(found));
    if (doubtful.length === 0 || !isFile(after)) continue;
    filesRead++;
    const [edited, originals, texts] = await Promise.all([
      content(after),
      Promise.all((before === ABSENT ? deleted : [before]).filter(isFile).map(content)),
      Promise.all(doubtful.map(content)),
    ]);
    if (edited === undefined || originals.includes(undefined)) continue;
    const known = new Set(originals.flatMap((original = "") => linePairs(original)));
    const made = linePairs(edited).filter((pair) => !known.has(pair));
    const lacking = new Set(doubtful.filter((_, index) => lacksAny(texts[index], made)));
    survivors = survivors.filter((candidate) => versionsIn(candidate).some((version) => !lacking.has(version)));
  }
  return survivors;
}

function linePairs(text: string): string[] {
  const lines = ["<start>", ...text.split("\n"), "<end>"];
  return lines.slice(1).map((line, index) => `\n${lines[index]}\n${line}\n`);
}

function lacksAny(text: string | undefined, pairs: string[]): boolean {
  if (text === undefined) return false;
  const framed = `\n<start>\n${text}\n<end>\n`;
  let offset = 0;
  return pairs.some((pair) => (offset = framed.indexOf(pair, offset)) < 0);
}
