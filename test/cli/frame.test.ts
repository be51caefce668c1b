import { decode } from "@toon-format/toon";
import { commandFiles } from "../../scripts/sources.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { CONTENTS } from "../../src/cli/contents.ts";
import { expect, test } from "../support/test.ts";

const COMMAND = {
  args: { spec: {}, prompt: { takes: "optional" } },
  flags: { print: { alias: "p" }, worktree: { alias: "w", value: "NAME", bare: true }, model: { value: "M" } },
  passthrough: "ARGS",
};
const parse = (...words) => parseArguments("rimz x", COMMAND, words);

test.for(["007", "1e3", "true", "help", '"quoted"', "- a list", "--fix the build", "-5", "", "a=b"])(
  "the prompt %j stays text",
  (prompt) => {
    expect(parse("claude", "-p", prompt)).toMatchObject({ args: { prompt }, flags: { print: true } });
    expect(parse("claude", `--model=${prompt}`).flags.model).toBe(prompt);
  },
);

test("-w takes the next word if there is one, and -- ends the flags", () => {
  expect(parse("claude", "-w", "-p").flags.worktree).toBe(true);
  expect(parse("claude", "-w", "").flags.worktree).toBe("");
  expect(parse("claude", "--", "-w", "x")).toMatchObject({ flags: { worktree: undefined }, passthrough: ["-w", "x"] });
});

test.for([
  [["worktre"], "did you mean `worktree`?"],
  [["worktree", "swep"], "did you mean `sweep`?"],
  [["worktree", "sweep", "--dryrun"], "did you mean `--dry-run`?"],
  [["worktree", "new", "--base"], "--base needs a value"],
  [["worktree", "path"], "needs NAME"],
  [["ls"], "`rimz worktree list`"],
  [["diff", "t"], "`rimz worktree diff` or `rimz swarm diff`"],
  [["worktree", "add", "t"], "`rimz worktree new`"],
  [["worktree", "new", "a", "b"], "unexpected argument `b`"],
  [["worktree", "--format", "xml"], "unknown format"],
])("%j is a usage error", async ([words, text], { world }) => {
  expect(await world.rimz(...words)).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(text) });
});

test("under --json a failure is one object on stderr, warnings included", async ({ world }) => {
  world.config("typo = 1\n");
  const { stdout, stderr, exitCode } = await world.rimz("worktree", "remove", "absent", "--json");
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 3 });
  expect(JSON.parse(stderr)).toMatchObject({
    schemaVersion: 1,
    error: { code: "NOT_FOUND" },
    warnings: [expect.stringContaining("typo")],
  });
});

test("TOON carries the same value as JSON", async ({ world }) => {
  await world.json("worktree", "new", "t");
  expect(decode((await world.rimz("worktree", "ls", "--format", "toon")).stdout)).toEqual(
    await world.json("worktree", "list"),
  );
});

test("a reader that leaves early causes no error", async ({ world }) => {
  expect(await world.sh("{ rimz --help; } 2> $ROOT/errors | true; cat $ROOT/errors")).toBe("");
});

test("a terminal gets colour unless NO_COLOR is set", async ({ world }) => {
  const window = await world.window("rimz worktree path one; NO_COLOR=1 rimz worktree path two; echo $?-done");
  await window.sees("3-done");
  const lines = (await window.tmux("capture-pane", "-p", "-e")).split("\n");
  expect(lines.find((line) => line.includes("`one`"))).toContain("\x1b[");
  expect(lines.find((line) => line.includes("`two`"))).not.toContain("\x1b[");
});

test("help lists each command once, in a short line, with the everyday ones first", async ({ world }) => {
  for (const [group, sections] of Object.entries(CONTENTS)) {
    const path = group.split(" ").slice(1);
    const below = commandFiles().flatMap((file) => file.match(`^${[...path, "([a-z]+)"].join("/")}`)?.[1] ?? []);
    const { stdout } = await world.rimz(...path, "--help");
    const lines = stdout
      .slice(stdout.indexOf(`${Object.keys(sections)[0]}:\n`), stdout.indexOf("Options:"))
      .split("\n");
    const listed = lines.flatMap((line) => line.match(/^ {2}(\w+)/)?.[1] ?? []);
    expect(listed.toSorted()).toEqual([...new Set(below)].filter((name) => name !== "index").sort());
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    if (path.length === 0) expect(listed.slice(0, 6)).toEqual(["agents", "teams", "status", "review", "check", "land"]);
  }
});
