import { expect } from "vitest";

export async function addresses(world) {
  const { panes } = await world.json("pane", "list");
  return panes.map(({ handle, channel }) => `${handle}#${channel}`).sort((a, b) => (a < b ? -1 : 1));
}

export async function started(world, name) {
  await expect.poll(() => world.started(name)).toBeDefined();
  return world.started(name);
}

export function shows(world, address, text) {
  return expect.poll(async () => (await world.rimz("pane", "capture", address)).stdout).toContain(text);
}

/** A Claude Code's arguments, less those that give it rimz's hook and tools and renew its instructions. */
export function chosenArgs(args) {
  const withValue = ["--settings", "--system-prompt-snapshot"];
  const isFixed = (word, at) =>
    withValue.includes(word) || withValue.includes(args[at - 1]) || /^--(mcp-config|allowedTools)=/.test(word);
  return args.filter((word, at) => !isFixed(word, at));
}

/** Makes the stand-ins keep their arguments by handle. The function that it returns waits for, and takes, one start. */
export function recordStarts(world) {
  const script = `printf '%s\\0' "$PWD" "$@" > "$ROOT/$$"; mv "$ROOT/$$" "$ROOT/$RIMZ_HANDLE.$RIMZ_CHANNEL.start"
    echo up; while read -r line && [ "$line" != quit ]; do :; done`;
  for (const name of ["claude", "codex"]) world.script(name, script);
  return async (handle, channel = "t") => {
    const file = `${handle}.${channel}.start`;
    await expect.poll(() => world.exists(file), { message: `@${handle}#${channel} starts` }).toBe(true);
    const [cwd, ...args] = chosenArgs(world.read(file).split("\0").slice(0, -1));
    await world.sh(`rm "$ROOT/${file}"`);
    return { cwd, args, after: (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined) };
  };
}
