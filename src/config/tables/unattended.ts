import { Duration, setting, table, wholeNumber } from "../setting.ts";

export const swarmTable = table(
  {
    "idle-timeout": setting(Duration, "900s", "How long a candidate may go without printing or changing a file."),
    "test-timeout": setting(Duration, "600s", "How long the test command, or the coverage command, may run."),
    "max-candidates": setting(wholeNumber(1, 256), 32, "How many candidates one swarm may have."),
  },
  "Racing agents on one task.",
);

export const poolTable = table(
  { "max-trees": setting(wholeNumber(1, 10_000), 16, "How many slots a repository's pool may hold.") },
  "Reusable trees for unattended work.",
);
