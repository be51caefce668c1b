import { filesIn } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const FILES = [
  ".env",
  ".env.local",
  "web/.env",
  "local/a.key",
  "local/deep/b.key",
  "local/notes",
  "local/(app)/[id].txt",
  "node_modules/pkg/c.key",
];

/** Creates a tree from this manifest, and returns its untracked files and the warnings. */
async function seed(world, manifest, name = "t") {
  world.write("app/.worktreeinclude", manifest);
  const { stderr, exitCode } = await world.rimz("worktree", "new", name);
  expect(exitCode, stderr).toBe(0);
  const copied = await world.sh("git ls-files --others -z | tr '\\0' '\\n'", { cwd: world.tree(name) });
  return { files: copied.split("\n").filter(Boolean), warnings: stderr };
}

async function fill(world) {
  for (const path of FILES) world.write(`app/${path}`, path);
  await world.sh("commit . web/index.js x");
}

test.for([
  ["/.env*", [".env", ".env.local"]],
  [".env", [".env", "web/.env"]],
  ["*.key\n!b.key", ["local/a.key"]],
  ["deep/", ["local/deep/b.key"]],
  ["**/.env", [".env", "web/.env"]],
  ["*/.env", ["web/.env"]],
  ["**/*.key", ["local/a.key", "local/deep/b.key"]],
  ["node_modules/**/*.key", ["node_modules/pkg/c.key"]],
  ["local/*.{key,pem}", ["local/a.key"]],
  ["local/(app)/[id].txt", ["local/(app)/[id].txt"]],
  ["local/\n!local/deep\n!**/*.txt", ["local/a.key", "local/notes"]],
  ["./local\n!local/*\nlocal/deep/b.key", ["local/deep/b.key"]],
  ["\ufeff# local files\r\n\r\n/.env  \r\nlocal/notes", [".env", "local/notes"]],
])("%j copies %j", async ([manifest, files], { world }) => {
  await fill(world);
  expect(await seed(world, manifest)).toEqual({ files, warnings: "" });
});

test("the glob syntax matches from the root, and copies what git does not ignore too", async ({ world }) => {
  await fill(world);
  world.config('[agents.worktree]\ninclude-syntax = "glob"');
  world.write("app/draft", "x");
  expect(await seed(world, ".env\ndraft")).toEqual({ files: [".env", "draft"], warnings: "" });
});

test("a file that git does not ignore stays behind, and a line that selects no other is named", async ({ world }) => {
  await world.sh("put conf/draft x; put conf/.env x; put notes.md x");
  const { files, warnings } = await seed(world, "conf/\n*.md");
  expect(files).toEqual(["conf/.env"]);
  expect(warnings).toMatch(/^[^\n]*`\*\.md` selects only files .* notes\.md; add them to \.gitignore[^\n]*$/);
});

test("other checkouts stay behind, but for a file that is spelt out, and a clone is named", async ({ world }) => {
  await world.sh(`git worktree add -q local/trees/other; put local/trees/other/.env x; put local/own x
    for clone in local/dep api; do git init -q $clone; put $clone/.env x; put $clone/code x; done
    put local/uv/entry x; touch local/uv/.git`);
  const { files, warnings } = await seed(world, "local/\n.env\napi/.env");
  expect(files).toEqual(["api/.env", "local/own", "local/uv/entry"]);
  expect(warnings).toMatch(/^[^\n]*`local\/dep` is a repository of its own[^\n]*$/);
});

test("links into the repository lead into the tree, and are nobody's work", async ({ world }) => {
  await world.sh(`commit . packages/ui/cli x; put .env.shared x; mkdir -p local/bin; cd local
    ln -s ../ui/cli bin/cli; ln -s ../packages/ui ui; ln -s "$REPO/a.txt" absolute; ln -s ../dist/later unbuilt`);
  expect((await seed(world, "local/")).warnings).toBe("");
  expect(filesIn(world.tree("t/local"))).toEqual({
    "bin/cli": "-> ../ui/cli",
    ui: "-> ../packages/ui",
    absolute: "-> ../a.txt",
    unbuilt: "-> ../dist/later",
  });
  expect((await world.rimz("worktree", "remove", "t")).stdout).toBe("removed t");
  await world.sh(
    `ln -s .env.shared .env; echo /.env > .worktreeinclude; rimz worktree new u; test ! -L "$TREES/u/.env"`,
  );
  expect(world.read(world.tree("u/.env"))).toBe("x\n");
});

test("nothing comes from outside the repository or from its git directory", async ({ world }) => {
  await world.sh(
    "put $ROOT/out/secret x; mkdir local; ln -s $ROOT/out local/folder; ln -s $ROOT/out/secret local/file; ln -s ../.git/config local/config; commit . .worktreelink '../out\nlocal/folder\n.git'",
  );
  const { files, warnings } = await seed(
    world,
    `../out/*\n${world.root}/out/secret\nlocal/\nlocal/folder/*\n.git/config\n**/config`,
  );
  expect(files).toEqual([]);
  for (const entry of ["../out/*", "out/secret", "local/file", "local/folder/*", ".git/config"])
    expect(warnings).toContain(`${entry}\``);
});

test("a link that the checkout holds is never written through", async ({ world }) => {
  await world.sh(
    "mkdir $ROOT/out; git switch -qc trap; ln -s $ROOT/out conf; git add conf; git commit -qm trap; git switch -q main; put conf/secret x; echo conf > .worktreeinclude",
  );
  await world.json("worktree", "new", "t", "--base", "trap");
  expect(filesIn(`${world.root}/out`)).toEqual({});
});

test("modes and inner links are kept, a FIFO is skipped, and tracked files stay as committed", async ({ world }) => {
  await world.sh("put local/run x; chmod 750 local/run; ln -s run local/alias; mkfifo local/pipe; echo edited > a.txt");
  const { warnings } = await seed(world, "local\na.txt");
  expect(filesIn(world.tree("t/local"))).toEqual({ run: expect.stringMatching(/^750 /), alias: "-> run" });
  expect(warnings).toContain("`local/pipe` is not a regular file");
  expect((await world.row("t")).dirty).toBe(false);
});

test("linked folders and files are shared, leave the tree clean, and outlive it", async ({ world }) => {
  await world.sh(
    "put 'data/big [v2]/model' x; put src/keep x; put .env x; git add src; commit . .worktreelink '.env\ndata/big [v2]/\nsrc\nabsent'",
  );
  const { stdout, stderr } = await world.rimz("worktree", "new", "t");
  expect(stdout).toContain("linked : 2 paths from .worktreelink");
  expect(filesIn(world.tree("t"))[".env"]).toBe(`-> ${world.repo}/.env`);
  expect(stderr).toMatch(/`absent` is not in the main checkout[^]*has its own `src`/);
  expect(filesIn(world.tree("t/data"))).toEqual({ "big [v2]": `-> ${world.repo}/data/big [v2]` });
  expect((await world.rimz("worktree", "remove", "t")).stdout).toBe("removed t");
  expect(world.read("app/data/big [v2]/model")).toBe("x\n");
});

test("a file that was saved over a link is named when the tree goes", async ({ world }) => {
  await world.sh(`put .env x; commit . .worktreelink .env; rimz worktree new t; put new y; mv new "$TREES/t/.env"`);
  expect((await world.rimz("worktree", "remove", "t")).stdout).toMatch(/saved.*\.env/);
});
