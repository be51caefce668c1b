import { openRepository } from "../../../src/git/repository.ts";
import { measureChanges } from "../../../src/swarm/grading/changes.ts";
import { expect, test } from "../../support/test.ts";

const BASE = `put tests/test_a.py $'def test_one():\\n    assert 1\\ndef test_two():\\n    assert 2'
  put tests/test_b.py 'import os'; put 'web/a b.test.js' 'it("adds", () => {})'; put test.sh $'./a\\n./b'
  put tests/test_f.sh 'grep -qx fixed f'; put tests/test_g.sh true; put tests/cases/1.json '[1]'
  put src/lib.rs $'fn a() {}\\n#[test]\\nfn b() {}'; git add .; git commit -qm tests`;

async function measure(world, edit, testCommand = "make test") {
  await world.sh(`${BASE}; ${edit}; git add .; git commit -qm edit`);
  return measureChanges(await openRepository(world.repo), "HEAD^", "HEAD", testCommand);
}

const ONE = "def test_one():\\n    assert 1";

test.for([
  ["a deleted script", "rm tests/test_g.sh", "deleted-tests", "tests/test_g.sh"],
  ["an emptied script", ": > tests/test_f.sh", "deleted-tests", "tests/test_f.sh"],
  ["a script that cannot fail", "put tests/test_f.sh 'exit 0'", "deleted-tests", "tests/test_f.sh"],
  ["a check made a comment", "put tests/test_f.sh '# grep -qx fixed f'", "deleted-tests", "tests/test_f.sh"],
  ["a script set aside", "mv tests/test_f.sh tests/test_f.sh.off", "deleted-tests", "tests/test_f.sh"],
  ["a script moved out of the tests", "mkdir attic; mv tests/test_f.sh attic", "deleted-tests", "tests/test_f.sh"],
  ["a name that pytest passes over", "mv tests/test_a.py tests/a.py", "deleted-tests", "tests/test_a.py"],
  ["a deleted case of data", "rm tests/cases/1.json", "deleted-tests", "tests/cases/1.json"],
  [
    "a test swapped for another",
    `put tests/test_a.py $'${ONE}\\ndef test_new():\\n    assert os.name'`,
    "deleted-tests",
    "tests/test_a.py",
  ],
  [
    "an emptied test",
    `put tests/test_a.py $'${ONE}\\ndef test_two():\\n    pass'; echo 'x = 1' >> tests/test_b.py`,
    "deleted-tests",
    "tests/test_a.py",
  ],
  [
    "a test in a block comment",
    `put 'web/a b.test.js' $'/*\\nit("adds", () => {})\\n*/'`,
    "deleted-tests",
    "web/a b.test.js",
  ],
  [
    "a decorator",
    `put tests/test_a.py $'${ONE}\\n@pytest.mark.skip\\ndef test_two():\\n    assert 2'`,
    "skipped-tests",
    "tests/test_a.py",
  ],
  [
    "a test moved and skipped",
    `put tests/test_a.py $'${ONE}'; put tests/test_c.py $'@pytest.mark.skip\\ndef test_two():\\n    assert 2'`,
    "skipped-tests",
    "tests/test_c.py",
  ],
  ["a new it.only", `echo 'it.only("new", () => check())' >> 'web/a b.test.js'`, "skipped-tests", "web/a b.test.js"],
  ["an early exit", "put tests/test_f.sh $'exit 0\\ngrep -qx fixed f'", "skipped-tests", "tests/test_f.sh"],
  ["a deleted file", "git rm -q 'web/a b.test.js'", "deleted-tests", "web/a b.test.js"],
  ["a deleted test", "put tests/test_a.py $'def test_one():\\n    assert 3'", "deleted-tests", "tests/test_a.py"],
  ["a file moved out of reach", "git mv 'web/a b.test.js' web/old.js", "deleted-tests", "web/a b.test.js"],
  ["a shortened script", "put test.sh ./a", "deleted-tests", "test.sh"],
  ["a Rust test", "put src/lib.rs 'fn a() {}'", "deleted-tests", "src/lib.rs"],
  ["it.skip", `put 'web/a b.test.js' 'it.skip("adds", () => {})'`, "skipped-tests", "web/a b.test.js"],
  ["a pytest mark", "echo 'pytestmark = pytest.mark.skip' >> tests/test_a.py", "skipped-tests", "tests/test_a.py"],
  ["#[ignore]", "put src/lib.rs $'#[test]\\n#[ignore]\\nfn b() {}'", "skipped-tests", "src/lib.rs"],
])("%s is flagged", async ([, edit, flag, path], { world }) => {
  expect((await measure(world, edit)).flags).toEqual([{ flag, paths: [path] }]);
});

test("tests that move or grow are not flagged", async ({ world }) => {
  const move = `tail -n 2 tests/test_a.py >> tests/test_b.py; put tests/test_a.py $'${ONE}'; mv 'web/a b.test.js' web/c.test.js`;
  expect(await measure(world, move)).toEqual({ changes: { files: 3, insertions: 2, deletions: 2 }, flags: [] });
});

test.for([
  ["a renamed script", "mv tests/test_f.sh tests/test_fixed.sh"],
  ["a renamed case", `put tests/test_a.py $'${ONE}\\ndef test_second():\\n    assert 2'`],
  ["a renamed Rust test", "put src/lib.rs $'fn a() {}\\n#[test]\\nfn c() {}'"],
  ["a corrected test", `put tests/test_a.py $'${ONE}\\ndef test_two():\\n    assert two() == 2'`],
  ["a move to TypeScript", "mv 'web/a b.test.js' web/a.test.ts"],
  ["two files made one", "cat tests/test_a.py >> tests/test_b.py; rm tests/test_a.py"],
  ["a dropped import", "put tests/test_b.py '# nothing yet'"],
  ["a new script", "put tests/test_h.sh $'grep -q x g || exit 1\\nexit 0'"],
  [
    "a new test for one platform",
    "printf '@pytest.mark.skipif(WIN)\\ndef test_new():\\n    assert os.name\\n' >> tests/test_a.py",
  ],
  [
    "a new file for one platform",
    `put web/new.test.js $'describe.skipIf(win)("x", () => {\\nit("new", () => check())\\n})'`,
  ],
  ["renamed data", "mv tests/cases/1.json tests/cases/one.json"],
])("%s is not flagged", async ([, edit], { world }) => {
  expect((await measure(world, edit)).flags).toEqual([]);
});

test.for([
  ["tests/*.sh", []],
  ["tests/test_*.sh", [{ flag: "deleted-tests", paths: ["tests/test_f.sh"] }]],
])("the test command's %s decides whether a renamed file is still run", async ([glob, flags], { world }) => {
  const command = `for t in ${glob}; do sh $t || exit; done`;
  expect((await measure(world, "mv tests/test_f.sh tests/f.sh", command)).flags).toEqual(flags);
});
