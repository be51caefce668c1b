import { openRepository } from "../../../src/git/repository.ts";
import { measureChanges } from "../../../src/swarm/grading/changes.ts";
import { expect, test } from "../../support/test.ts";

const BASE = `put tests/test_a.py $'def test_one():\\n    assert 1\\ndef test_two():\\n    assert 2'
  put tests/test_b.py 'import os'; put 'web/a b.test.js' 'it("adds", () => {})'; put test.sh $'./a\\n./b'
  put src/lib.rs $'fn a() {}\\n#[test]\\nfn b() {}'; git add .; git commit -qm tests`;

test.for([
  ["a deleted file", "git rm -q 'web/a b.test.js'", "deleted-tests", "web/a b.test.js"],
  ["a deleted test", "put tests/test_a.py $'def test_one():\\n    assert 3'", "deleted-tests", "tests/test_a.py"],
  ["a file moved out of reach", "git mv 'web/a b.test.js' web/old.js", "deleted-tests", "web/a b.test.js"],
  ["a shortened script", "put test.sh ./a", "deleted-tests", "test.sh"],
  ["a Rust test", "put src/lib.rs 'fn a() {}'", "deleted-tests", "src/lib.rs"],
  ["it.skip", `put 'web/a b.test.js' 'it.skip("adds", () => {})'`, "skipped-tests", "web/a b.test.js"],
  ["a pytest mark", "echo 'pytestmark = pytest.mark.skip' >> tests/test_a.py", "skipped-tests", "tests/test_a.py"],
  ["#[ignore]", "put src/lib.rs $'#[test]\\n#[ignore]\\nfn b() {}'", "skipped-tests", "src/lib.rs"],
])("%s is flagged", async ([, edit, flag, path], { world }) => {
  await world.sh(`${BASE}; ${edit}; git commit -qam edit`);
  expect((await measureChanges(await openRepository(world.repo), "HEAD^", "HEAD")).flags).toEqual([
    { flag, paths: [path] },
  ]);
});

test("tests that move or grow are not flagged", async ({ world }) => {
  await world.sh(`${BASE}; tail -n 2 tests/test_a.py >> tests/test_b.py
    put tests/test_a.py $'def test_one():\\n    assert 1'; git mv 'web/a b.test.js' web/c.test.js; git commit -qam move`);
  expect(await measureChanges(await openRepository(world.repo), "HEAD^", "HEAD")).toEqual({
    changes: { files: 3, insertions: 2, deletions: 2 },
    flags: [],
  });
});
