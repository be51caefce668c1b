import { findTemplate } from "../../../sandbox/docker/templates.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Print a template's folder",
  args: { name: { describe: "The template; by default the configured one", takes: "optional", complete: "template" } },
  examples: [['$EDITOR "$(rimz template path rust)/Dockerfile"', "Edit a template"]],
  async run({ args, reporter, config }) {
    const template = findTemplate(args.name ?? (await config()).isolation.template);
    if (template.missing.length > 0) reporter.warn(`this template lacks ${template.missing.join(" and ")}`);
    return { data: template, text: template.path };
  },
});
