/** A stand-in for claude that runs the first line of its prompt, which it finds whole in `$prompt`. */
export const OBEY = "prompt=${@: -1}; eval \"${prompt%%$'\\n'*}\"";

/** For a prompt: waits until the test has made this file. */
export const until = (file) => `until [ -e $ROOT/${file} ]; do sleep 0.05; done`;

export function withTasks(world, config = "") {
  world.script("claude", OBEY);
  world.config(config);
  const list = async () => (await world.json("task", "list")).tasks;
  return {
    list,
    add: async (prompt, ...flags) => (await world.json("task", "add", prompt, "--agent", "claude", ...flags)).id,
    loop: (name, prompt, ...flags) => world.json("loop", "add", name, prompt, "--agent", "claude", ...flags),
    wait: async (...ids) => JSON.parse((await world.rimz("task", "wait", "--json", ...ids)).stdout).tasks,
    states: async () => (await list()).map(({ state }) => state).join(" "),
    log: async (id) => (await world.rimz("task", "log", id)).stdout,
    trees: async () => (await world.json("worktree", "list")).worktrees.map(({ name }) => name),
    killRoom: async () => process.kill((await world.json("server", "status")).pid, "SIGKILL"),
  };
}

/** Follows `rimz events`, and returns a way to read those so far. */
export async function followEvents(world) {
  let text = "";
  world.run("rimz", ["events"]).stdout.on("data", (chunk) => (text += chunk));
  while (!text) await world.rimz("events", "emit", "hello");
  return () =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
}
