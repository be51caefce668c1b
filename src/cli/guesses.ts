/** What people type out of habit from git, tmux and other tools, and the commands that they may mean. */
const GUESSES: [words: string[], commands: string[]][] = [
  [
    ["list", "trees"],
    ["worktree list", "agents list"],
  ],
  [["new", "add", "create"], ["worktree new"]],
  [["remove", "delete"], ["worktree remove"]],
  [["switch", "checkout", "go"], ["worktree cd"]],
  [["prune", "clean", "cleanup"], ["worktree sweep"]],
  [["undo"], ["worktree restore"]],
  [["wt", "tree"], ["worktree"]],
  [["ps"], ["agents list"]],
  [["start", "launch", "spawn", "open"], ["agents"]],
  [["exec", "shell"], ["run"]],
  [["a", "attach-session"], ["attach"]],
  [["kill"], ["agents stop", "pane close"]],
  [["kill-server", "kill-session", "quit"], ["server stop"]],
  [
    ["send", "send-keys"],
    ["message", "pane send"],
  ],
  [["capture-pane", "logs"], ["pane capture"]],
  [["settings"], ["config"]],
  [["version"], ["--version"]],
];

/** The commands that `word` may stand for after `group`. `commands` are all that there are. */
export function guessCommands(group: string[], word: string, commands: string[]): string[] {
  const meant = GUESSES.find(([words]) => words.includes(word))?.[1];
  const namesakes = commands.filter((command) => command.endsWith(` ${word}`));
  // Most verbs are about trees.
  const likely =
    meant ?? namesakes.sort((a, b) => Number(b.startsWith("worktree ")) - Number(a.startsWith("worktree ")));
  return likely.filter((command) => group.every((name, depth) => command.split(" ")[depth] === name));
}
