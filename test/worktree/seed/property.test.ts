import fc from "fast-check";
import { selectFiles } from "../../../src/worktree/seed/select.ts";
import { seeded } from "../../support/seeded.ts";
import { expect, test } from "../../support/test.ts";

const FOLDERS = ["", "a/", "a/b/", "a/b/a/", ".c/", "b/a/"];
const FILES = FOLDERS.flatMap((folder) => ["ab", ".c.a", "1", "]", "*"].map((name) => folder + name));

const piece = fc.constantFrom(..."a b .c * * ? [ab] [!a] [^.-b] []a] [[:digit:]] \\* \\a".split(" "));
const name = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("").replace(/^\*{3}$/, "*"));
const slash = fc.constantFrom("", "", "/");
const line = fc
  .tuple(slash, fc.array(fc.oneof(name, name, fc.constant("**")), { minLength: 1, maxLength: 3 }), slash)
  .map(([before, names, after]) => before + names.join("/") + after)
  // Git lets `a**` cross folders where no other wildcard comes before it, against its own manual.
  .filter((text) => !/[^/]\*\*/.test(text));

test("gitignore lines select what git matches", async ({ world }) => {
  for (const path of FILES) world.write(`app/${path}`, "");
  const untracked = (await world.sh("git ls-files --others --directory")).split("\n");
  const search = { source: world.repo, untracked, skipped: new Set(), isRegenerable: () => false };
  const property = fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 2 }), async (lines) => {
    const { stdout } = await world.run("git", ["ls-files", "-oi", ...lines.map((text) => `--exclude=${text}`)]);
    const chosen = [...selectFiles(lines, "gitignore", search).files.keys()];
    expect(chosen.sort()).toEqual(stdout.split("\n").filter(Boolean).sort());
  });
  await fc.assert(property, seeded(17, 150));
});
