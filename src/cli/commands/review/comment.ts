import { RimzError } from "../../../base/errors.ts";
import { addComment } from "../../../review/comments.ts";
import { quoteLine } from "../../../review/quote.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { nextLine } from "../../output.ts";
import { commentsText } from "../../review/comments.ts";
import { pathspecsOf } from "../../worktree/patch.ts";

export default command({
  summary: "Comment on a line; it waits until you send",
  args: {
    name: { describe: "The tree's name or its branch", complete: "tree" },
    place: { describe: "PATH:LINE", complete: "path" },
    text: { describe: "The comment" },
  },
  flags: { old: { describe: "LINE is a line of the file as it was before the work" } },
  examples: [["rimz review comment auth src/login.ts:42 'this never retries'", "Then `rimz review send auth`"]],
  progress: "reading the change",
  async run({ args: { name, place, text }, flags, open }) {
    const [, written, line] = /^(.+):([1-9]\d*)$/s.exec(place) ?? [];
    if (!written)
      throw new RimzError(
        "USAGE",
        `\`${place}\` is not PATH:LINE`,
        "write it like src/login.ts:42; lines count from 1",
      );
    const context = await open("change", { lenient: true });
    const { repo } = context;
    const tree = await findTree(repo, name);
    const [path = written] = pathspecsOf([written], [tree.path, repo.checkout]);
    const comment = await addComment(context, tree, {
      ...(await quoteLine(repo, tree, path, Number(line), flags)),
      text,
    });
    return {
      data: { name: tree.name, ...comment },
      text: `${commentsText([comment])}\n${nextLine(`rimz review send ${tree.name}`)}`,
    };
  },
});
