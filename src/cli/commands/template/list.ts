import { shortPath } from "../../../base/paths.ts";
import { listTemplates, problemWith } from "../../../sandbox/docker/templates.ts";
import { command } from "../../command.ts";
import { paint } from "../../output.ts";
import { table } from "../../table.ts";

export default command({
  summary: "List the container templates, and what is wrong with any",
  examples: [["rimz template list", "See which template is the default"]],
  async run({ reporter, config }) {
    const configured = (await config({ lenient: true })).isolation.template;
    const templates = listTemplates().map((template) => ({
      ...template,
      default: template.name === configured,
      problem: problemWith(template.name),
    }));
    if (!templates.some((template) => template.default))
      reporter.warn(`isolation.template names \`${configured}\`, which does not exist`);
    const rows = templates.map(({ name, source, problem, path, default: isDefault }) => [
      isDefault ? `${name} *` : name,
      source,
      shortPath(path),
      problem ? ([problem, paint.red] satisfies [string, unknown]) : "ok",
    ]);
    return { data: { templates }, text: table(["NAME", "SOURCE", "PATH", "STATUS"], rows) };
  },
});
