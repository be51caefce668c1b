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
  /** The lines that could switch off this case and no other. */
  own: string[];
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
/** These reach beyond the test or the file that holds them. */
const SILENCES_OTHERS = /\.only\b|^f(it|describe)[( ]|collect_ignore|add_marker/;
const ATTRIBUTE = /^(@|#\[)/;
const SKIPS_FROM_INSIDE = /t\.[Ss]kip(f|Now)?\(|skipTest\(/;
/** A script that ends before its checks. */
const EARLY_EXIT = /^(exit( 0)?|process\.exit\(0?\);?|sys\.exit\(0?\))\n+(?=[^\s#])/gm;

const BLOCK_COMMENT = /^[ \t]*\/\*[^]*?\*\//gm;
const COMMENT = /^(#(?!\[)|\/\/|--\s)/;
const IMPORT = /^(import|from \S+ import|use|require|package|set -|(const|let|var) .*= require\()/;
/** A line that can make no test fail. */
const IDLE = /^(\W*|(true|pass|return|end|exit( 0)?|assert\W+(True|true|1)|echo\b[^|&;>$`]*)\W*)$/;
const NAME = /(?:def|fn|func|function|void|fun) (\w+)|^(test\w+) ?\(\)|(['"`])(.+?)\3/;

/** A case whose name has gone was renamed if a new one's body, or its long name, differs by no more than this share. */
const MOST_DIFFERENCE = 0.3;
const LONG_NAME = 20;
const COMPARED_LENGTH = 2000;

/** The old paths of the files that lost a test. */
export function findRemovedTests(files: TestFile[]): string[] {
  const { lost } = compareCases(files);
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

/** The paths of the files that gained a marker which no other file lost, and which bears on more than new tests. */
export function findSkippedTests(files: TestFile[]): string[] {
  const { added } = compareCases(files);
  const markersIn = ({ text }: Version) => [
    ...linesOf(text).filter((line) => SWITCHED_OFF.some((pattern) => pattern.test(line))),
    ...(text.match(EARLY_EXIT) ?? []),
  ];
  const changes = files.map(({ before, after }) => {
    const newCases = added.filter(({ path }) => path === after.path);
    const isNewFile = before.text === "" && newCases.length > 0 && newCases.length === casesIn(after).length;
    const ofNewCases = newCases.flatMap(({ own }) => own);
    const isHarmless = (line: string) =>
      !SILENCES_OTHERS.test(line) && (isNewFile || take(ofNewCases, (own) => own === line));
    const dropped = markersIn(before);
    const gained = markersIn(after).filter((line) => !isHarmless(line) && !take(dropped, (old) => old === line));
    return { path: after.path, gained, dropped };
  });
  const dropped = changes.flatMap((change) => change.dropped);
  const isNew = (line: string) => !take(dropped, (old) => old === line);
  return changes.filter(({ gained }) => gained.some(isNew)).map(({ path }) => path);
}

/** Pairs the cases off, the surest matches first, and returns what is left on each side. */
function compareCases(files: TestFile[]): { lost: TestCase[]; added: TestCase[] } {
  const survives: ((old: TestCase, now: TestCase) => boolean)[] = [
    (old, now) => old.name === now.name && old.body === now.body,
    (old, now) => old.name === now.name && (now.body !== "" || old.body === ""),
    (old, now) => old.body === now.body,
    (old, now) => isSimilar(old.body.slice(0, COMPARED_LENGTH), now.body.slice(0, COMPARED_LENGTH)),
    (old, now) => old.name.length >= LONG_NAME && now.body !== "" && isSimilar(old.name, now.name),
  ];
  const added = files.flatMap(({ after }) => casesIn(after));
  const lost = survives.reduce(
    (left, matches) => left.filter((old) => !take(added, (now) => matches(old, now))),
    files.flatMap(({ before }) => casesIn(before)),
  );
  return { lost, added };
}

function isSimilar(a: string, b: string): boolean {
  const allowed = MOST_DIFFERENCE * Math.max(a.length, b.length);
  return Math.abs(a.length - b.length) <= allowed && distance(a, b) <= allowed;
}

function casesIn({ path, text }: Version): TestCase[] {
  const cases: { attributes: string[]; lines: string[] }[] = [];
  let attributes: string[] = [];
  for (const line of linesOf(text)) {
    if (DECLARED.some((pattern) => pattern.test(line))) cases.push({ attributes, lines: [line] });
    else if (isCheck(line)) cases.at(-1)?.lines.push(line);
    attributes = ATTRIBUTE.test(line) ? [...attributes, line] : [];
  }
  return cases.map(({ attributes, lines }) => {
    // An attribute declares the test, and a later line names it.
    const at = Math.max(
      0,
      lines.slice(0, 4).findIndex((line) => !/^(#\[|@[A-Z]|\[)/.test(line) && NAME.test(line)),
    );
    const heading = lines[at] ?? "";
    const [, word, bare, , quoted] = NAME.exec(heading) ?? [];
    const name = word ?? bare ?? quoted ?? heading;
    const inline = /(?:=>|\{|\):)(.*)/.exec(heading.replace(name, ""))?.[1] ?? "";
    const body = [inline, ...lines.slice(at + 1)].filter((line) => isCheck(line) && !ATTRIBUTE.test(line));
    const own = [...attributes, ...lines.slice(0, at + 1), ...body.filter((line) => SKIPS_FROM_INSIDE.test(line))];
    return { path, name, body: body.join("\n"), own };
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
