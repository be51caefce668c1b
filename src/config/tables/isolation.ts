import * as v from "valibot";
import { setting, table } from "../setting.ts";

export const isolationTable = table(
  { mode: setting(v.picklist(["host", "sandbox", "docker"]), "host", "How agents in new trees are confined.") },
  "Confining agents to their tree.",
);
