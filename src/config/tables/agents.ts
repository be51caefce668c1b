import * as v from "valibot";
import { setting, Text } from "../setting.ts";

export const agentTables = {
  commands: setting(
    v.record(v.string(), Text),
    {},
    'Shell commands that a layout can name, such as dev = "npm run dev".',
  ),
};
