import { Duration, setting, table } from "../setting.ts";

export const swarmTable = table(
  { "idle-timeout": setting(Duration, "900s", "How long a candidate may stay silent.") },
  "Racing agents on one task.",
);
