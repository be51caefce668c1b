/**
 * Gives the world a check that fails if a file `bad*` exists, or `left` and `right` both do. It notes each run in
 * $ROOT/runs, and first runs $ROOT/during once, if that is there. In a script, `tree NAME [FILE] [FLAG...]` makes a
 * tree with one commit.
 */
export function project(world, settings = "") {
  world.write(
    "check.sh",
    `echo "$PWD" >> "$ROOT/runs"
     if mv "$ROOT/during" "$ROOT/now" 2> /dev/null; then bash -e "$ROOT/now"; fi
     if ls bad* 2> /dev/null || [ -e left -a -e right ]; then printf '\\033[31mthe check says no\\n'; exit 1; fi`,
  );
  world.config(`[check]\ncommand = 'bash "$ROOT/check.sh"'\n${settings}`);
  const tree = `tree() { rimz worktree new "$1" "\${@:3}" > /dev/null; commit "$TREES/$1" "\${2:-$1}" "$1"; }\n`;
  const answer = async (...args) => {
    const { exitCode, stdout, stderr } = await world.rimz("--json", ...args);
    if (!stdout) throw new Error(stderr);
    return { exitCode, ...JSON.parse(stdout) };
  };
  return {
    sh: (script) => world.sh(tree + script),
    answer,
    land: async (...args) => {
      const result = await answer("land", "--yes", ...args);
      return { ...result, outcomes: result.trees.map(({ name, outcome }) => `${name}:${outcome}`).join(" ") };
    },
    runs: () => world.read("runs")?.trimEnd().split("\n") ?? [],
    tip: (branch = "main") => world.sh(`git rev-parse refs/heads/${branch}`),
    subjects: async (range) => (await world.sh(`git log --reverse --format=%s ${range}`)).split("\n"),
  };
}

/** Makes the stand-in for claude report `state`, and then keep what it is sent in $ROOT/heard. */
export function reportingAgent(world, state, name = "claude") {
  world.script(name, `printf '\\033]7501;state=${state}\\033\\\\'; exec cat >> "$ROOT/heard"`);
}
