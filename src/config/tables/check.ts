import * as v from "valibot";
import { Duration, setting, table, Text, wholeNumber } from "../setting.ts";

export const checkTable = table(
  {
    command: setting(Text, undefined, "The shell command that must pass before work lands, such as npm test."),
    timeout: setting(Duration, "30m", "How long it may run."),
    jobs: setting(wholeNumber(1, 64), 1, "How many checks may run at once in a repository."),
    auto: setting(v.boolean(), false, "Check a tree in the background when its agent ends a turn or its target moves."),
  },
  "What `rimz check` and `rimz land` run.",
);
