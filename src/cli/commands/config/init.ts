import { shortPath } from "../../../base/paths.ts";
import { initConfig } from "../../../config/change.ts";
import { configPath } from "../../../config/files.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Write a config file that lists every setting, commented out",
  examples: [["rimz config init", "Start ~/.rimz/config.toml"]],
  run() {
    const created = initConfig() === "created";
    const path = shortPath(configPath());
    return {
      data: { path: configPath(), created },
      text: created ? `created ${path}` : `${path} already exists; nothing changed`,
    };
  },
});
