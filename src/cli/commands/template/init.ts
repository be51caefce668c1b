import { shortPath } from "../../../base/paths.ts";
import { initTemplate } from "../../../sandbox/docker/templates.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";

export default command({
  summary: "Copy a container template, to edit as your own",
  args: { name: { describe: "The new template's name" } },
  flags: {
    from: { describe: "Copy this template instead of the built-in one", value: "TEMPLATE", complete: "template" },
    force: { describe: "Replace a template of that name, keeping a backup" },
  },
  examples: [
    ["rimz template init rust", "Start ~/.rimz/templates/rust from the built-in template"],
    ["rimz template init wasm --from rust", "Start from one of your own"],
  ],
  run({ args, flags }) {
    const made = initTemplate(args.name, flags);
    return {
      data: made,
      text: receipt(`created template ${made.name}`, [
        ["path", shortPath(made.path)],
        ["from", made.from],
        ["backup", made.backup && shortPath(made.backup)],
        ["use", `rimz agents claude -w --isolation docker --template ${made.name}`],
      ]),
    };
  },
});
