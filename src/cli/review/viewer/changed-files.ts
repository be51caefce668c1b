// A patch as the viewer's files and lines.

import { basename } from "node:path";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface Line {
  sign: "+" | "-" | " ";
  /** Its number before the change for a removed line, and after it for any other. */
  number: number;
  /** Where it is, or was, in the file after the change. */
  position: number;
  /** As in the file, without the newline. */
  text: string;
  lacksNewline?: true;
  /** The line that it replaces, or is replaced by. */
  partner?: Line;
}

export interface ChangedFile {
  path: string;
  /** What else there is to say, such as `new` or `renamed from old.ts`. */
  facts: string[];
  added: number;
  deleted: number;
  /** Why it starts folded. */
  noise: "lockfile" | "generated" | undefined;
  /** Every line of it that is shown ends in a carriage return, which is then not worth showing. */
  isCrlf: boolean;
  hunks: Line[][];
}

const LOCKFILE = /(\.lock|\.lockfile|[-.]lock\.(json|ya?ml|hcl))$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;
const GENERATED_NAME = /\.(min\.(js|css)|(js|css)\.map|pb\.go)$|_pb2(_grpc)?\.py$/;
const GENERATED_HEADER = /@generated\b|\bgenerated\b.*\bDO NOT EDIT\b/;
const MODES: Record<string, string> = { 100644: "file", 100755: "executable", 120000: "link", 160000: "submodule" };

export function changedFiles(patch: Buffer): ChangedFile[] {
  return parsePatch(patch.toString()).map((file) => {
    const path = (file.isDelete ? file.oldFileName : file.newFileName)!.slice("a/".length);
    const hunks = file.hunks.map(linesOf);
    const lines = hunks.flat();
    const count = (sign: string) => lines.reduce((sum, line) => sum + Number(line.sign === sign), 0);
    return {
      path,
      facts: factsOf(file),
      added: count("+"),
      deleted: count("-"),
      noise: noiseOf(basename(path), lines),
      isCrlf: lines.every(({ text, lacksNewline }) => lacksNewline || text.endsWith("\r")),
      hunks,
    };
  });
}

function factsOf({ oldFileName, oldMode = "", newMode = "", ...file }: StructuredPatch): string[] {
  const from = oldFileName?.slice("a/".length);
  return [
    file.isCreate && `new ${MODES[newMode]}`,
    file.isDelete && "deleted",
    file.isRename && `renamed from ${from}`,
    file.isCopy && `copied from ${from}`,
    oldMode && newMode && (newMode === "100755" ? "now executable" : "no longer executable"),
    file.isBinary && "binary",
  ].filter((fact): fact is string => Boolean(fact));
}

function noiseOf(name: string, lines: Line[]): ChangedFile["noise"] {
  if (LOCKFILE.test(name)) return "lockfile";
  const header = lines.slice(0, 5).filter(({ number }) => number <= 5);
  const saysSo = header.some(({ text }) => GENERATED_HEADER.test(text.slice(0, 200)));
  return saysSo || GENERATED_NAME.test(name) ? "generated" : undefined;
}

function linesOf({ oldStart: before, newStart: after, lines: marked }: StructuredPatchHunk): Line[] {
  const lines: Line[] = [];
  for (const line of marked) {
    const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
    if (line[0] === "\\") lines.at(-1)!.lacksNewline = true;
    else {
      lines.push({ sign, number: sign === "-" ? before : after, position: after, text: line.slice(1) });
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    }
  }
  pairLines(lines);
  return lines;
}

/** Pairs each run of removed lines, in order, with the added ones that follow it. */
function pairLines(lines: Line[]): void {
  let removed: Line[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.sign === " " || (line.sign === "-" && paired > 0)) [removed, paired] = [[], 0];
    if (line.sign === "-") removed.push(line);
    const partner = line.sign === "+" && removed[paired++];
    if (partner) [line.partner, partner.partner] = [partner, line];
  }
}
