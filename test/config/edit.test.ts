import { expect, test } from "vitest";
import { withValue } from "../../src/config/edit.ts";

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
