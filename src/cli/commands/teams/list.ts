import { loadCatalog } from "../../../agents/catalog.ts";
import { RimzError } from "../../../base/errors.ts";
import { listPanes } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { nextLine } from "../../output.ts";
import { cut } from "../../status/text.ts";
import { table } from "../../table.ts";

export default command({
  summary: "List the teams and saved layouts, and where each team is running",
  async run({ reporter, config }) {
    const { saved } = await loadCatalog(await config(), reporter);
    const panes = await listPanes();
    for (const entry of saved.values()) if (entry instanceof RimzError) reporter.warn(entry.message);
    const rows = [...saved.values()]
      .flatMap((entry) => (entry instanceof RimzError ? [] : entry))
      .sort((a, b) => a.name.localeCompare(b.name))
      .map(({ name, type, description = null, layout, roles, source }) => ({
        name,
        type,
        description,
        layout: layout ?? roles.map(({ role }) => role).join(","),
        source,
        running: [...new Set(panes.filter(({ agent }) => agent?.team === name).map(({ channel }) => channel))],
      }));
    const teams = rows.filter(({ type }) => type === "team");
    const layouts = rows.filter(({ type }) => type === "layout");
    const text = table(
      ["NAME", "TYPE", "LAYOUT", "RUNNING", "ABOUT"],
      [...teams, ...layouts].map(({ name, type, layout, running, description }) => [
        name,
        type,
        layout,
        running.map((channel) => `#${channel}`).join(" ") || "-",
        description ?? "",
      ]),
    );
    const lines = text.split("\n").map((line, row) => (row > 0 ? cut(line, process.stdout.columns || Infinity) : line));
    return { data: { teams, layouts }, text: [...lines, "", nextLine('rimz teams NAME "PROMPT" -w')].join("\n") };
  },
});
