/**
 * How help lists the longer groups of commands: under headings, in the order of a piece of work's life, each in a line
 * that fits 80 columns. A command's own page says more.
 */
export const CONTENTS: Record<string, Record<string, Record<string, string>>> = {
  rimz: {
    "Every day, from start to reclaim": {
      agents: "Start agents, editors and shells in a tree of their own",
      teams: "Start a team of agents that have roles",
      status: "See what needs you, in every repository",
      review: "Read a tree's work, comment on it and approve it",
      check: "Run the project's tests on a tree's work",
      land: "Put work that passes on its target, and reclaim its tree",
      worktree: "List, push, update, rewind, sweep and restore trees",
    },
    "The room": {
      attach: "Go back to the room, as plain `rimz` does",
      message: "Send an agent a message",
      pane: "Read and drive panes from a script",
      events: "Print what happens in the room, as JSON lines",
      server: "Look at, restart or stop the room's server",
    },
    "Unattended work": {
      task: "Queue work for the night",
      loop: "Add tasks on a schedule or a signal",
      swarm: "Race agents on one prompt, and merge the winner",
      run: "Run a command in a tree",
      pool: "Borrow warm, reusable trees",
    },
    "Setup and upkeep": {
      config: "Read and change settings",
      trust: "Read and accept the repository's .rimz.toml",
      doctor: "Find what is wrong here, and how to fix it",
      gc: "Sweep trees, and clear out old records",
      completion: "Print a shell's Tab completion",
      template: "Manage container templates",
      mcp: "Serve agents their tools for messaging",
    },
  },
  "rimz worktree": {
    Start: {
      new: "Create a tree, and launch nothing in it",
      adopt: "Take over git worktrees that rimz did not make",
    },
    Watch: {
      list: "List the trees, and whether their work has landed",
      cd: "Open a shell in a tree",
      path: "Print a tree's path",
    },
    Review: {
      diff: "Show a tree's work, committed or not",
      try: "Show a tree's last commit in the main checkout",
      history: "List a tree's checkpoints",
      checkpoint: "Save a checkpoint now",
      rewind: "Put a tree back to a checkpoint",
    },
    Land: {
      update: "Rebase trees onto their targets",
      push: "Push a tree's branch, and open its pull request",
      merge: "Put a tree's work on its target, with no check",
    },
    Reclaim: {
      sweep: "Remove every tree whose work has landed",
      remove: "Remove the trees that you name or pick",
      why: "Explain what keeps a tree",
      restore: "Undo a removal",
      park: "Remove a tree's folder, and keep its branch",
      forget: "Delete what was saved of removed trees, for good",
    },
    Upkeep: {
      rename: "Rename a tree, its channel and its branch",
      reseed: "Copy new and changed seeds, such as .env, into a tree",
      lease: "Hold a tree against sweeps",
      release: "End a tree's lease",
    },
  },
  "rimz review": {
    "Without the viewer": {
      comment: "Comment on a line",
      pull: "Add the open comments of a tree's pull request",
      list: "List the comments that are not sent yet",
      drop: "Drop comments that are not sent yet",
      send: "Send the comments to the tree's agent",
      approve: "Approve a tree's files as they stand",
    },
  },
  "rimz task": {
    "In the evening": {
      add: "Queue a prompt for an agent, in a tree of its own",
      cancel: "End a task, and keep its work",
      wait: "Wait until tasks have ended",
    },
    "In the morning": {
      list: "List the tasks, and how each ended",
      log: "Print what a task's agent did",
      retry: "Queue a task again, in the tree that it left",
    },
  },
  "rimz swarm": {
    Watch: {
      list: "List the swarms",
      watch: "Go back to a swarm's dashboard",
      stop: "End candidates, and keep their work",
    },
    Review: {
      eval: "Show the scores and the winner",
      diff: "Show a candidate's work",
    },
    "Land and reclaim": {
      merge: "Merge a candidate into the main checkout's branch",
      purge: "Remove a swarm's trees, branches and logs",
    },
  },
};
