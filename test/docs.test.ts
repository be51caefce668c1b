import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { parseArguments, takeCommonFlags } from "../src/cli/arguments.ts";
import { PARAMS } from "../src/room/protocol.ts";
import { STATUSES } from "../src/room/statuses.ts";
import { STAGES } from "../src/status/stages.ts";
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

/** Output without what differs from run to run: paths, commit ids, ages and the padding that follows from them. */
const steady = (text) =>
  text
    .replace(/(?<=\s)[~/]\S+/g, "PATH")
    .replace(/\b[0-9a-f]{7,}\b/g, "ID")
    .replace(/\b\d+[sm]\b/g, "AGE")
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "))
    .filter((line) => line !== "" && line !== "…");

test("the tutorial's commands run, and print what it shows", { timeout: 120_000 }, async ({ world }) => {
  const steps = [...textOf("docs/tutorial.md").matchAll(/^```sh\n([^]*?)^```\n(?:\n```text\n([^]*?)^```)?/gm)];
  const script = steps.map(([, commands]) => commands).join("printf '\\1'\n");
  const noteFailures = `exec 2>&1; trap 'echo "$BASH_COMMAND" >> "$ROOT/failed"' ERR\n`;
  const outputs = (await world.run("bash", ["-c", noteFailures + script], { cwd: world.home })).stdout.split("\x01");

  expect(outputs).toHaveLength(steps.length);
  steps.forEach(([, commands, shown = ""], step) =>
    expect(steady(outputs[step]), commands).toEqual(expect.arrayContaining(steady(shown))),
  );
  // Both are meant to: one tree fails the check.
  expect(world.read("failed")).toBe("rimz check dairy snacks\nrimz land --all --close --yes\n");
  expect(world.exists("home/rimz-tour")).toBe(false);
});

test("the README, the tutorial and the guides stay under 12,000 words", () => {
  const pages = PAGES.filter((page) => /^(README|docs\/tutorial|docs\/guides\/)/.test(page));
  const words = pages.flatMap((page) => textOf(page).match(/\S+/g));
  expect(words.length).toBeLessThan(12_000);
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

/** The cells of the first table row that starts with this one. */
const rowOf = (page, first) =>
  textOf(`docs/reference/${page}`)
    .split("\n")
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
    .find(([cell]) => cell === first);

test("the reference describes every method, status and stage", () => {
  const names = { "protocol.md": Object.keys(PARAMS), "messages.md": STATUSES, "status.md": STAGES };
  for (const [page, wanted] of Object.entries(names))
    expect(
      wanted.filter((name) => !rowOf(page, `\`${name}\``)),
      page,
    ).toEqual([]);
});

test("the table of modes has those that each kind has", () => {
  const [, ...suffixes] = rowOf("agents.md", "Kind");
  for (const file of readdirSync(join(PROJECT, "config/kinds"))) {
    const { modes } = parse(textOf(`config/kinds/${file}`));
    const [, ...cells] = rowOf("agents.md", `\`${file.replace(".toml", "")}\``);
    const described = suffixes.filter((_, column) => cells[column] !== "None");
    const existing = suffixes.filter((suffix) => suffix.slice(2, -1) in modes);
    expect(described, file).toEqual(existing);
  }
});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [
    ...textOf(page)
      .replace(/^```[^]*?^```/gm, "")
      .matchAll(/^#+ (.*)/gm),
  ].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link between pages leads to a file, and to a heading in it", () => {
  const broken = [...PAGES, "CHANGELOG.md"].flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      const isSound = existsSync(join(PROJECT, file)) && (!anchor || anchorsOf(file).includes(anchor));
      return isSound ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
