import { describe, expect, test } from "../../support/test.ts";
import { landingAfter } from "./story.ts";

const REWRITE = 'change "$REPO" a.txt 5 later';
const ODD_NAMES = `$'new\\nline' '*.txt' ':(top)x' ' -- "q"' $'caf\\xe9' 日本語`;
const BUSY = 'for n in $(seq 12); do change "$REPO" a.txt 25 "busy $n $RANDOM"; done';
const gitlink = (dir, digit) =>
  `mkdir -p "${dir}/lib"; git -C "${dir}" update-index --add --cacheinfo 160000,${digit.repeat(40)},lib
   git -C "${dir}" commit -qm lib`;

const LANDED = {
  "a squash": "two; trunk; squash t; witness",
  "a squash whose line the trunk then rewrote": `two; squash t; witness; ${REWRITE}`,
  "a squash between two edits of the same file": `two; change "$REPO" a.txt 7 near; squash t; witness; ${REWRITE}`,
  "a squash into a busy file": `two; ${BUSY}; squash t; witness; ${REWRITE}; ${BUSY}`,
  "a deletion of lines from a busy file": `cut; sed -i 5,7d "$T/a.txt"; save "$T"; ${BUSY}; squash t; witness; ${BUSY}`,
  "edits to the first and last lines of a busy file": `cut; change "$T" a.txt 1 first; printf last >> "$T/a.txt"; save "$T"
    for n in 10 11 12 13; do change "$REPO" a.txt $n x; done; squash t; witness; change "$REPO" a.txt 15 x`,
  "a rebase": `two; trunk; pick main..t; witness; ${REWRITE}`,
  "a rebase of commits that rework one line": `two; change "$T" a.txt 5 three; trunk; pick main..t; witness; ${REWRITE}`,
  "a squash that was reverted": "two; trunk; squash t; witness; git revert --no-edit HEAD",
  "a squash whose file was deleted": 'two; squash t; witness; rm a.txt; save "$REPO"',
  "a squash of a file that came and went within the branch": `cut; commit "$T" debug.log x; change "$T" a.txt 5 one
    rm "$T/debug.log"; save "$T"; squash t; witness`,
  "a squash after the trunk renamed the file": `two; git mv a.txt c.txt; save "$REPO"; change "$REPO" c.txt 9 x
    git mv c.txt d.txt; sed -i 12s/.*/y/ d.txt; save "$REPO"; squash t; witness; change "$REPO" d.txt 5 later`,
  "a new file in a folder that the trunk renamed": `commit "$REPO" old/x 1; cut; commit "$T" old/y 2; git mv old new; save "$REPO"
    git config merge.directoryRenames true; squash t; witness; commit "$REPO" new/y 3`,
  "a rename of a file that the trunk had edited": `cut; git -C "$T" mv a.txt c.txt; save "$T"; ${REWRITE}; squash t; witness; trunk`,
  "a conflict resolved on the branch, then squashed": `two; change "$REPO" a.txt 5 theirs; git -C "$T" merge -q -X ours --no-edit main
    trunk; squash t; witness; ${REWRITE}`,
  "a squash on a side branch that was then merged": `two; git switch -qc side; squash t; witness; ${REWRITE}
    git switch -q main; trunk; git merge -q --no-edit side`,
  "a second squash that brings the follow-up": `two; commit "$T" debug.log x; squash t; rm "$T/debug.log"; save "$T"; pick t; witness`,
  "a squash after criss-cross merges": `two; trunk; git -C "$T" merge -q --no-edit main; git merge -q --no-edit t~
    change "$T" a.txt 12 three; squash t; witness; change "$REPO" a.txt 12 later`,
  "a mode, a link and a binary file": `cut; chmod +x "$T/a.txt"; ln -s b.txt "$T/link"; printf 'a\\0b' > "$T/bin"; save "$T"
    change "$REPO" a.txt 9 x; squash t; witness; printf 'c\\0' > bin; save "$REPO"`,
  "a submodule bump": `${gitlink("$REPO", "1")}; cut; ${gitlink("$T", "2")}; trunk; ${gitlink("$REPO", "2")}; witness
    ${gitlink("$REPO", "3")}`,
  "a file that became a folder": 'cut; rm "$T/a.txt"; put "$T/a.txt/x" 1; save "$T"; trunk; squash t; witness; trunk',
  "odd file names": `for name in ${ODD_NAMES}; do seq 9 > "./$name"; done; save "$REPO"; cut
    for name in ${ODD_NAMES}; do echo more >> "$T/$name"; sed -i 1d "./$name"; done; save "$T"; save "$REPO"; squash t; witness
    rm ./*; save "$REPO"`,
  "a SHA-256 repository": `rm -rf .git; git init -q --object-format=sha256; save "$REPO"; two; ${BUSY}; squash t; witness; ${REWRITE}`,
  "unusual settings": `two; change "$REPO" a.txt 9 x; squash t; witness; ${REWRITE}
    for setting in diff.noprefix=true color.ui=always diff.external=false log.showSignature=true merge.renames=false \\
      diff.orderFile=/absent commit.gpgSign=true merge.default=binary; do git config "\${setting%=*}" "\${setting#*=}"; done`,
  "commit dates that run backwards": `two; export GIT_COMMITTER_DATE=2001-01-01T00:00:00Z; trunk; squash t; witness; ${REWRITE}`,
};

const UNLANDED = {
  "a commit after the squash": 'two; squash t; change "$T" a.txt 28 three',
  "a commit that the trunk did not pick": "two; trunk; pick t~",
  "halves that the trunk never held together": "two; trunk; pick t~; git revert --no-edit HEAD; pick t",
  "other indentation": `cut; change "$T" a.txt 5 '  x'; change "$REPO" a.txt 5 x`,
  "other line endings": `cut; change "$T" a.txt 5 'x\\r'; change "$REPO" a.txt 5 x; git config merge.renormalize true`,
  "the same line in another place": 'cut; change "$T" a.txt 5 x; change "$REPO" a.txt 20 x',
  "an edit made in a merge commit": `two; trunk; pick main..t; git -C "$T" merge -q --no-commit main; echo hidden >> "$T/a.txt"; save "$T"`,
  "an edit that a merge driver would drop": `commit "$REPO" .gitattributes '* merge=ours'; echo '* merge=ours' > .git/info/attributes
    git config merge.ours.driver true; two; change "$REPO" a.txt 28 x`,
  "a deletion of a file that the trunk edited": `cut; rm "$T/a.txt"; save "$T"; ${REWRITE}`,
  "an edit to a file that the trunk renamed": `cut; change "$T" a.txt 5 x; git mv a.txt c.txt; save "$REPO"`,
  "a mode": 'two; squash t; chmod +x "$T/a.txt"; save "$T"',
  "other bytes in a binary file": `cut; printf 'a\\0b' > "$T/bin"; save "$T"; printf 'a\\0c' > bin; save "$REPO"`,
  "a link where the trunk has a file": 'cut; ln -s b.txt "$T/x"; save "$T"; printf b.txt > x; save "$REPO"',
  "another submodule commit": `${gitlink("$REPO", "1")}; cut; ${gitlink("$T", "2")}; ${gitlink("$REPO", "3")}`,
  "a follow-up that deletes a landed file": 'two; commit "$T" debug.log x; squash t; rm "$T/debug.log"; save "$T"',
  "a follow-up that deletes a landed file which the trunk then edited": `two; commit "$T" debug.log x; squash t
    commit "$REPO" debug.log y; rm "$T/debug.log"; save "$T"`,
  "a follow-up that reverts all that landed": 'cut; change "$T" a.txt 5 x; squash t; git -C "$T" revert --no-edit HEAD',
  "a follow-up that reverts the second of two picks": 'two; trunk; pick main..t; git -C "$T" revert --no-edit HEAD',
  "a follow-up that brings back deleted lines of a busy file": `cut; change "$T" a.txt 5 one; sed -i 15d "$T/a.txt"; save "$T"
    ${BUSY}; pick main..t; ${BUSY}; git -C "$T" revert --no-edit HEAD`,
  "an undo behind a later commit that did land": `two; squash t; change "$T" a.txt 20 20; change "$T" a.txt 12 x; pick t`,
  "an undo after the branch merged an older trunk": `two; trunk; git -C "$T" merge -q --no-edit main; trunk; pick t~2 t~
    change "$T" a.txt 20 20`,
  "a revert of the trunk that an older side branch happens to lack": `git branch side; ${REWRITE}; cut; git -C "$T" revert --no-edit HEAD
    git switch -q side; change "$REPO" a.txt 25 x; git switch -q main; git merge -q --no-edit side`,
  "a tag with the base's name": "two; git tag main t",
  "a replace ref that grafts the work onto the trunk": "two; trunk; git replace --graft main t",
  "a grafts file that does so": "two; trunk; git rev-parse main t | xargs > .git/info/grafts",
  "an orphan branch": 'cut; git -C "$T" checkout -q --orphan other; commit "$T" x 1',
};

describe("landed", () => {
  test.for(Object.entries(LANDED))("%s", async ([, story], { world }) => {
    const { state, proof } = await landingAfter(world, story);
    expect({ state, proof }).toEqual({
      state: "landed",
      proof: { method: "content", target: "main", commit: world.read("witness").trim() },
    });
  });

  test.for(["--ff-only", "--no-ff"])("a merge with %s", async (how, { world }) => {
    const landing = await landingAfter(world, `two; git merge -q --no-edit ${how} t; trunk`);
    expect(landing).toMatchObject({ state: "landed", empty: false, ahead: 0, proof: { method: "ancestor" } });
  });
});

describe("unlanded", () => {
  test.for(Object.entries(UNLANDED))("%s", async ([, story], { world }) => {
    expect(await landingAfter(world, story)).toMatchObject({ state: "unlanded", proof: null });
  });
});
