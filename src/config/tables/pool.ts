import { setting, table, wholeNumber } from "../setting.ts";

export const poolTable = table(
  { "max-trees": setting(wholeNumber(1, 10_000), 16, "How many slots a repository's pool may hold.") },
  "Reusable trees for unattended work.",
);
