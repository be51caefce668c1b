import { readFileSync } from "node:fs";
import { RimzError, suggest } from "../../base/errors.ts";
import { shippedPath } from "../../base/paths.ts";
import { command } from "../command.ts";

const SHELLS = ["bash", "zsh", "fish"];

export default command({
  summary: "Print the script that gives a shell Tab completion",
  args: { shell: { describe: SHELLS.join(", "), complete: SHELLS } },
  examples: [
    ['eval "$(rimz completion bash)"', "In ~/.bashrc"],
    ['eval "$(rimz completion zsh)"', "In ~/.zshrc"],
    ["rimz completion fish | source", "In ~/.config/fish/config.fish"],
  ],
  run({ args: { shell } }) {
    if (!SHELLS.includes(shell))
      throw new RimzError(
        "USAGE",
        `no completion for \`${shell}\``,
        suggest(shell, SHELLS, `choose ${SHELLS.join(", ")}`),
      );
    const script = readFileSync(shippedPath("config/completion", `rimz.${shell}`), "utf8");
    return { data: { shell, script }, text: script.trimEnd() };
  },
});
