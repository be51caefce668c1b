import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArguments, takeCommonFlags } from "../src/cli/arguments.ts";
import { expect, test } from "./support/test.ts";
import { PROJECT } from "./support/world.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(PROJECT, "docs"), { recursive: true }).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];

/** These can be followed from top to bottom in any repository. The others need a terminal, a forge or a container. */
const FOLLOWED = [
  "docs/reference/worktrees.md",
  "docs/reference/deleting.md",
  "docs/reference/fleets.md",
  "docs/reference/scripting.md",
];

const textOf = (page) => readFileSync(join(PROJECT, page), "utf8");
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map(([, block]) => block);

const COMMANDS = import.meta.glob("../src/cli/commands/**/*.ts", { import: "default" });

/** The command that the longest run of leading words names. */
async function route(words, depth = 2) {
  const file = ["../src/cli/commands", ...words.slice(0, depth)].join("/");
  const load = COMMANDS[`${file}.ts`] ?? COMMANDS[`${file}/index.ts`];
  return load ? { command: await load(), rest: words.slice(depth) } : route(words, depth - 1);
}

test.for(FOLLOWED)("the examples in %s run", async (page, { world }) => {
  const { exitCode, stderr } = await world.run("bash", ["-e", "-c", blocksOf(page, "sh").join("")]);
  expect(exitCode, stderr).toBe(0);
});

test("every rimz command line in the docs is one that rimz takes", async ({ world }) => {
  const lines = PAGES.flatMap((page) =>
    blocksOf(page, "sh").flatMap((block) => block.match(/^rimz [^\n|<>;&]*$/gm) ?? []),
  );
  // The shell splits the words, and this stand-in for rimz only reports them.
  const output = await world.sh(`set +u; rimz() { printf '%s\\0' "$@"; printf '\\1'; }\n${lines.join("\n")}`);
  const invocations = output.split("\x01").slice(0, -1);
  expect(invocations.length).toBeGreaterThan(60);
  for (const invocation of invocations) {
    const { command, rest } = await route(takeCommonFlags(invocation.split("\0").slice(0, -1)).words);
    expect(() => parseArguments("rimz", command, rest), invocation).not.toThrow();
  }
});

test("every config example loads without a warning", async ({ world }) => {
  // A block with no table header is a layout or kind file, not a config.
  const examples = PAGES.flatMap((page) => blocksOf(page, "toml")).filter((block) =>
    /^\[(agents|check|room|remote|pool|swarm|tasks|isolation)/m.test(block),
  );
  expect(examples.length).toBeGreaterThan(5);
  for (const example of examples) {
    world.config(example);
    expect(await world.rimz("config", "get"), example).toMatchObject({ exitCode: 0, stderr: "" });
  }
});

test("the example hook gives each tree its own port and database, and keeps the rest of .env", async ({ world }) => {
  world.config(blocksOf("docs/reference/worktrees.md", "toml").find((block) => block.includes("DATABASE_NAME")));
  const bare = await world.json("worktree", "new", "bare");
  await world.sh("printf 'PORT=3000\\nKEY=$a%%s' > .env; commit . .worktreeinclude .env");
  const seeded = await world.json("worktree", "new", "seeded");
  expect(seeded.port).not.toBe(bare.port);
  expect(world.read(`${bare.path}/.env`).trim()).toBe(`PORT=${bare.port}\nDATABASE_NAME=app_${bare.port}`);
  expect(world.read(`${seeded.path}/.env`)).toBe(`KEY=$a%s\nPORT=${seeded.port}\nDATABASE_NAME=app_${seeded.port}\n`);
});

test("every link between pages leads somewhere", () => {
  const links = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.filter((path) => !existsSync(join(PROJECT, path)))).toEqual([]);
});
