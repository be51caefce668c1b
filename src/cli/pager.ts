import { runUsersTool } from "../base/child/users-tool.ts";
import { workingFolder } from "../base/working-folder.ts";
import { findRepository, gitAlone } from "../git/repository.ts";

const NOT_FOUND = 127;

/** Shows `text` in the pager that git would choose for its own `command`. False if it is still to be printed. */
export async function page(text: string, command: string): Promise<boolean> {
  if (!process.stdout.isTTY) return false;
  const git = (await findRepository(workingFolder()))?.git ?? gitAlone;
  const own = (await git.ask(["config", "--type=bool-or-str", `pager.${command}`])) ?? "true";
  if (own === "false") return false;
  const pager = await git.ask(["var", "GIT_PAGER"], { config: own === "true" ? {} : { "core.pager": own } });
  if (!pager || pager === "cat") return false;
  // As git sets them: keep colours, and leave at once if it all fits on the screen.
  return runUsersTool(pager, { input: text, env: { LESS: "FRX", LV: "-c", ...process.env } }) !== NOT_FOUND;
}
