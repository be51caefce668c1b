import { Duration, setting, table, wholeNumber } from "../setting.ts";

export const tasksTable = table(
  {
    jobs: setting(wholeNumber(1, 64), 3, "How many tasks may run at once in a repository."),
    timeout: setting(Duration, "2h", "How long each turn of a task's agent may take."),
  },
  "The queue of unattended work.",
);

export const swarmTable = table(
  {
    "idle-timeout": setting(Duration, "900s", "How long a candidate may go without printing or changing a file."),
    "test-timeout": setting(Duration, "600s", "How long the test command, or the coverage command, may run."),
    "max-candidates": setting(wholeNumber(1, 256), 32, "How many candidates one swarm may have."),
  },
  "Racing agents on one prompt.",
);

export const poolTable = table(
  { "max-trees": setting(wholeNumber(1, 10_000), 16, "How many slots a repository's pool may hold.") },
  "Reusable trees for unattended work.",
);
