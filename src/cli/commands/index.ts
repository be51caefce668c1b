import { command } from "../command.ts";
import attach from "./attach.ts";

export default command({
  ...attach,
  group: "Run several coding agents at once, each piece of work in a tree: a git worktree of its own",
  summary: "With no command, attach to this repository's room",
  examples: [
    ['rimz agents claude "add retries" -w retries', "Start work in the tree `retries`"],
    ["rimz review retries", "Read it, and answer line by line"],
    ["rimz land retries", "Check it, land it and reclaim it"],
  ],
});
