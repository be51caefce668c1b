// Random histories, judged twice: by the proof, and by a model that knows each file as a row of separate cells and
// never runs git.
import fc from "fast-check";
import { seeded } from "../../support/seeded.ts";
import { expect, test } from "../../support/test.ts";
import { ask } from "./story.ts";

const FILES = ["a", "b"];
const CELLS = FILES.flatMap((file) => [`${file}:0`, `${file}:1`, `${file}:2`, `${file}:mode`]).concat("new", "binary");
/** Few values, so that histories often coincide and undo each other. Two differ only in whitespace. */
const VALUES = ["", "x", " x", "y"];

const edits = fc.array(fc.tuple(fc.constantFrom(...CELLS), fc.constantFrom(...VALUES)), { minLength: 1, maxLength: 2 });
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ kind: fc.constant("work"), edits }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("trunk"), edits }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant("squash") }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom("undo", "pick", "revert"), which: fc.nat(3) }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("pull"), edits: fc.oneof(fc.constant([]), edits) }) },
);

const changes = (from, to) => CELLS.filter((cell) => from[cell] !== to[cell]).map((cell) => [cell, to[cell]]);
const holds = (commit, wanted) => wanted.every(([cell, value]) => commit.cells[cell] === value);

/** Plays the steps. Each commit of the branch notes its fork: the newest trunk commit that it contains. */
function play(steps) {
  const root = { id: 0, cells: Object.fromEntries(CELLS.map((cell) => [cell, ""])), parents: [] };
  const commits = [root];
  const trunk = [root];
  const branch = [];
  const add = (line, parents, written, fork) => {
    const normal = written.map(([cell, value]) => [cell, cell.endsWith("mode") ? value && "x" : value]);
    const cells = { ...parents[0].cells, ...Object.fromEntries(normal) };
    line.push(commits[commits.push({ id: commits.length, cells, parents, fork }) - 1]);
  };
  for (const { kind, edits, which } of steps) {
    const [tip, head] = [trunk.at(-1), branch.at(-1) ?? root];
    const fork = head.fork ?? root;
    const pickFrom = (line) => line.at(-1 - (which % line.length));
    const undone = (commit) => (commit?.parents[0] ? changes(commit.cells, commit.parents[0].cells) : []);
    if (kind === "work") add(branch, [head], edits, fork);
    if (kind === "undo") add(branch, [head], undone(pickFrom(branch)), fork);
    if (kind === "trunk") add(trunk, [tip], edits);
    if (kind === "revert") add(trunk, [tip], undone(pickFrom(trunk)));
    if (kind === "squash") add(trunk, [tip], changes(fork.cells, head.cells));
    if (kind === "pick" && branch.length > 0)
      add(trunk, [tip], changes(pickFrom(branch).parents[0].cells, pickFrom(branch).cells));
    if (kind === "pull" && fork !== tip && head !== root)
      add(branch, [head, tip], [...changes(fork.cells, tip.cells), ...edits], tip);
  }
  return { commits, trunk, branch };
}

/** `mayBe` is what landed must mean. `mustBe` is a plain case of it, which the proof must not miss. */
function judgeByModel({ trunk, branch }) {
  const head = branch.at(-1);
  const since = trunk.slice(trunk.indexOf(head.fork));
  const work = (commit) => changes(commit.fork.cells, commit.cells);
  const witnesses = since.filter((commit) => holds(commit, work(head)));
  const absorbed = branch.slice(0, -1).flatMap((earlier) => {
    const at = since.findIndex((commit) => holds(commit, work(earlier)));
    return at > 0 ? { earlier, at } : [];
  });
  const isUndoMissing = absorbed.some(({ earlier, at }) => {
    const undone = changes(earlier.cells, head.cells).filter(
      ([cell]) => earlier.cells[cell] !== earlier.fork.cells[cell],
    );
    return earlier.fork === head.fork && !since.slice(at).some((commit) => holds(commit, undone));
  });
  const neverReworked = branch.every((commit) => commit.fork === head.fork && holds(head, work(commit)));
  return {
    since,
    mayBe: witnesses.length > 0 && !isUndoMissing,
    mustBe: witnesses.length > 0 && neverReworked,
    work: work(head),
  };
}

function fastImport({ commits, trunk, branch }, name) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const filesOf = (cells) => [
    ...FILES.map((file) => {
      const text = [0, 1, 2].map((row) => `${file} above ${row}\n=${cells[`${file}:${row}`]}\n${file} below ${row}\n`);
      return `M ${cells[`${file}:mode`] ? 755 : 644} inline ${file}\n${data(text.join(""))}`;
    }),
    cells.new && `M 644 inline new\n${data(`new${cells.new}\n`)}`,
    `M 644 inline binary\n${data(`\0${cells.binary}`)}`,
  ];
  const mark = ({ id }) => `:${id + 1}`;
  const script = commits.map((commit) => {
    const parents = commit.parents.map((parent, index) => `${index ? "merge" : "from"} ${mark(parent)}\n`).join("");
    const header = `commit refs/heads/${name}/${commit.id}\nmark ${mark(commit)}\ncommitter T <t@example.com> ${commit.id + 1} +0000\n`;
    return `${header}${data(`${name} ${commit.id}`)}${parents}deleteall\n${filesOf(commit.cells).join("")}\n`;
  });
  return `${script.join("")}reset refs/heads/main\nfrom ${mark(trunk.at(-1))}\n\nreset refs/heads/t\nfrom ${mark(branch.at(-1))}\n\n`;
}

test("whatever is called landed really is, and plain landings are never missed", async ({ world }) => {
  const seen = { landed: 0, unlanded: 0 };
  const histories = fc
    .array(step, { minLength: 2, maxLength: 9, size: "max" })
    .filter((steps) => play(steps).branch.length > 0);
  const property = fc.asyncProperty(histories, async (steps) => {
    const history = play(steps);
    const listing = await world.sh(
      `rm -rf .git/refs/heads/c; git fast-import --quiet --force; git rev-parse ${history.commits.map(({ id }) => `c/${id}`).join(" ")}`,
      { input: fastImport(history, "c") },
    );
    const ids = listing.split("\n");
    const work = {
      head: ids[history.branch.at(-1).id],
      baseRefName: "refs/heads/main",
      baseCommit: ids[0],
      ownRefs: ["refs/heads/t"],
    };
    await world.sh("rm -rf .git/rimz");
    const { state, proof } = await ask(world, (judge) => judge.landing(work));
    const model = judgeByModel(history);
    seen[state]++;
    expect(model.mustBe ? ["landed"] : model.mayBe ? ["landed", "unlanded"] : ["unlanded"]).toContain(state);
    const witness = model.since.find(({ id }) => ids[id] === proof?.commit);
    expect(state === "unlanded" || holds(witness, model.work), "the named commit holds the work").toBe(true);
  });
  await fc.assert(property, seeded(1, 150));
  expect(Math.min(seen.landed, seen.unlanded)).toBeGreaterThan(20);
});
