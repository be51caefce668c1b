import { command } from "../command.ts";
import { answerBash } from "../completion/bash.ts";
import { offerFor, unquote } from "../completion/offer.ts";

export default command({
  summary: "Answer a completion script: `paths` or `words`, then a candidate on each line",
  hidden: true,
  args: { shell: { describe: "The shell that asks" } },
  passthrough: "THE WORDS UP TO THE CURSOR, AS TYPED",
  async run({ args, passthrough }) {
    if (args.shell === "bash") return { text: await answerBash(passthrough) };
    const offer = await offerFor(passthrough.map(unquote));
    if (offer === "paths") return { text: offer };
    return { text: ["words", ...offer.map(({ value, about }) => (about ? `${value}\t${about}` : value))].join("\n") };
  },
});
