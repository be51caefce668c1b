import { expect, test } from "vitest";
import { withoutValue, withValue } from "../../src/config/edit.ts";

const KEY = ["agents", "worktree", "dir"];

test.each([
  ["an empty file", "", '[agents.worktree]\ndir = "x"\n'],
  ["a value with a comment", '[agents.worktree]\ndir = "old" # why\n', '[agents.worktree]\ndir = "x" # why\n'],
  [
    "a value over several lines",
    '[agents.worktree]\ndir = """\nold"""\n# end\n',
    '[agents.worktree]\ndir = "x"\n# end\n',
  ],
  [
    "a table that lacks the key",
    "[agents.worktree]\nsync = true # on\n\n# pool\n[pool]\n",
    '[agents.worktree]\nsync = true # on\ndir = "x"\n\n# pool\n[pool]\n',
  ],
  [
    "only a table below it",
    "[agents.worktree.hooks]\ntimeout = 1",
    '[agents.worktree.hooks]\ntimeout = 1\n\n[agents.worktree]\ndir = "x"\n',
  ],
  ["dotted keys", "[agents]\nworktree.sync = true\n", '[agents]\nworktree.sync = true\nworktree.dir = "x"\n'],
  ["an inline table", "[agents]\nworktree = { sync = true }\n", '[agents]\nworktree = { sync = true, dir = "x" }\n'],
  ["CRLF", "[agents.worktree] # t\r\n", '[agents.worktree] # t\r\ndir = "x"\r\n'],
])("setting a key in %s", (_, before, after) => {
  expect(withValue(before, KEY, "x")).toBe(after);
});

test.each([
  ["a table of its own", '# mine\n\n[agents.worktree]\ndir = "x" # why\n', "# mine\n"],
  ["a table with comments", '[agents.worktree]\n  dir = "x"\n# sync = true\n', "[agents.worktree]\n# sync = true\n"],
  ["several lines, with CRLF", '[agents.worktree]\r\ndir = """\r\nx"""\r\n\r\n[pool]\r\n', "[pool]\r\n"],
  ["dotted keys", '[agents]\nworktree.dir = "x"\nworktree.sync = true', "[agents]\nworktree.sync = true"],
  ["the start of an inline table", 'agents.worktree = { dir = "x", a = 1 }', "agents.worktree = { a = 1 }"],
  ["the end of an inline table", 'agents.worktree = { a = 1, dir = "x" }', "agents.worktree = { a = 1 }"],
  ["tables below it", "[agents.worktree.dir]\na = 1\n[[agents.worktree.dir.b]]\nc = { d = 1 }\n[pool]\n", "[pool]\n"],
])("unsetting a key in %s", (_, before, after) => {
  expect(withoutValue(before, KEY)).toBe(after);
});
