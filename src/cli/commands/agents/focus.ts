import { printable } from "../../../base/text.ts";
import { command } from "../../command.ts";
import { ADDRESS_ARG, askAbout } from "../../room/ask.ts";

export default command({
  summary: "Bring an agent's pane to the front",
  args: { address: ADDRESS_ARG },
  examples: [["rimz agents focus '@coder#feat-a'", "Show that coder, and give it the keyboard"]],
  async run({ args: { address } }) {
    const { pane } = await askAbout("pane.focus", { address });
    return { data: { pane }, text: printable(`focused @${pane.handle}#${pane.channel}`) };
  },
});
