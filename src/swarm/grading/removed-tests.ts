// Compares the test files that a candidate changed. Tests may move between them and be renamed, but not go or fall silent.
import { distance } from "fastest-levenshtein";
import { isTestCode } from "./test-files.ts";

/** The text is empty on a side where there is no such file, or no runner would find it. */
export interface TestFile {
  before: Version;
  after: Version;
}

interface Version {
  path: string;
  text: string;
}

interface TestCase {
  path: string;
  name: string;
  /** Up to the next declaration, without the name. */
  body: string;
}

const DECLARED = [
  /^(async )?def test/,
  /^(await )?[xf]?(it|test)(\.[a-zA-Z]+)*(\(| ['"])/,
  /^#\[([a-z_]+::)?test/,
  /^func Test/,
  /^(@[Tt]est\b|\[(Fact|Test|Theory)\b|TEST(_[FP])?\()/,
  /^(ok|is|isnt|like|is_deeply|subtest)[( ]/,
  /^((public )?function )?test\w+ ?\(\).*\{$/,
];
const SWITCHED_OFF = [
  /\b(it|test|describe|suite|context)(\.\w+)*\.(skip|todo|only|fails|failing|fixme|runIf)|\bthis\.skip\(/,
  /^(x(it|test|describe|context)|f(it|describe))[( ]/,
  /[{,] *(skip|todo): *(true|['"])/,
  /pytest\.(mark\.)?(skip|xfail)|unittest\.(skip|expectedFailure)|@skip|skipTest\(|collect_ignore|__test__ *= *False/,
  /#\[ignore|t\.[Ss]kip(f|Now)?\(|@(Disabled|Ignore)|skip_all|# SKIP|^\/\/go:build ignore|^skip( ['"]|$)|^exit 77/,
];
/** A script that ends before its checks. */
const EARLY_EXIT = /^(exit( 0)?|process\.exit\(0?\);?|sys\.exit\(0?\))\n+(?=[^\s#])/gm;

const BLOCK_COMMENT = /^[ \t]*\/\*[^]*?\*\//gm;
const COMMENT = /^(#(?!\[)|\/\/|--\s)/;
const IMPORT = /^(import|from \S+ import|use|require|package|set -|(const|let|var) .*= require\()/;
/** A line that can make no test fail. */
const IDLE = /^(\W*|(true|pass|return|end|exit( 0)?|assert\W+(True|true|1)|echo\b[^|&;>$`]*)\W*)$/;
const NAME = /(?:def|fn|func|function|void|fun) (\w+)|^(test\w+) ?\(\)|(['"`])(.+?)\3/;

/** A case whose name has gone was renamed if a new one's body differs by no more than this share. */
const MOST_DIFFERENCE = 0.3;
const COMPARED_LENGTH = 2000;

/** The old paths of the files that lost a test. */
export function findRemovedTests(files: TestFile[]): string[] {
  const lost = findLostCases(
    files.flatMap(({ before }) => casesIn(before)),
    files.flatMap(({ after }) => casesIn(after)),
  );
  // Where rimz knows no declaration, or none has gone, losing checks and gaining none is the only sign.
  const remaining = new Set(files.flatMap(({ after }) => linesOf(after.text)));
  const hasGone = (line: string) => line !== "" && !remaining.has(line);
  const shortened = files.filter(({ before, after }) => {
    if (!isTestCode(before.path)) return false;
    // A file whose cases all live on elsewhere takes only its fixtures with it.
    if (after.text.trim() === "") return casesIn(before).length === 0 && linesOf(before.text).some(hasGone);
    const had = new Set(checksIn(before.text));
    return [...had].some(hasGone) && checksIn(after.text).every((line) => had.has(line));
  });
  return [...lost.map(({ path }) => path), ...shortened.map(({ before }) => before.path)];
}

/** The paths of the files that gained a marker which no other file lost. */
export function findSkippedTests(files: TestFile[]): string[] {
  const markersIn = ({ text }: Version) => [
    ...linesOf(text).filter((line) => SWITCHED_OFF.some((pattern) => pattern.test(line))),
    ...(text.match(EARLY_EXIT) ?? []),
  ];
  const changes = files.map(({ before, after }) => {
    const dropped = markersIn(before);
    return {
      path: after.path,
      added: markersIn(after).filter((line) => !take(dropped, (old) => old === line)),
      dropped,
    };
  });
  const dropped = changes.flatMap((change) => change.dropped);
  const isNew = (line: string) => !take(dropped, (old) => old === line);
  return changes.filter(({ added }) => added.some(isNew)).map(({ path }) => path);
}

function findLostCases(before: TestCase[], after: TestCase[]): TestCase[] {
  const survives: ((old: TestCase, now: TestCase) => boolean)[] = [
    (old, now) => old.name === now.name && old.body === now.body,
    (old, now) => old.name === now.name && (now.body !== "" || old.body === ""),
    (old, now) => old.body === now.body,
    (old, now) => isSimilar(old.body.slice(0, COMPARED_LENGTH), now.body.slice(0, COMPARED_LENGTH)),
  ];
  return survives.reduce((left, matches) => left.filter((old) => !take(after, (now) => matches(old, now))), before);
}

function isSimilar(a: string, b: string): boolean {
  const allowed = MOST_DIFFERENCE * Math.max(a.length, b.length);
  return Math.abs(a.length - b.length) <= allowed && distance(a, b) <= allowed;
}

function casesIn({ path, text }: Version): TestCase[] {
  const cases: string[][] = [];
  for (const line of linesOf(text)) {
    if (DECLARED.some((pattern) => pattern.test(line))) cases.push([line]);
    else if (isCheck(line)) cases.at(-1)?.push(line);
  }
  return cases.map((lines) => {
    // An attribute declares the test, and a later line names it.
    const at = Math.max(
      0,
      lines.slice(0, 4).findIndex((line) => !/^(#\[|@[A-Z]|\[)/.test(line) && NAME.test(line)),
    );
    const heading = lines[at] ?? "";
    const [, word, bare, , quoted] = NAME.exec(heading) ?? [];
    const name = word ?? bare ?? quoted ?? heading;
    const inline = /(?:=>|\{|\):)(.*)/.exec(heading.replace(name, ""))?.[1] ?? "";
    return { path, name, body: [inline, ...lines.slice(at + 1)].filter(isCheck).join("\n") };
  });
}

function checksIn(text: string): string[] {
  return linesOf(text).filter(isCheck);
}

function isCheck(line: string): boolean {
  return !COMMENT.test(line) && !IMPORT.test(line) && !IDLE.test(line);
}

function linesOf(text: string): string[] {
  return text
    .replace(BLOCK_COMMENT, "")
    .split("\n")
    .map((line) => line.trim());
}

/** Removes the first item that matches. False if there is none. */
function take<T>(items: T[], matches: (item: T) => boolean): boolean {
  const at = items.findIndex(matches);
  if (at >= 0) items.splice(at, 1);
  return at >= 0;
}
