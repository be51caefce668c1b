import { printable, shellLine } from "../base/text.ts";
import { givenRoot } from "../base/working-folder.ts";

/** The files below commands/, without their extension. The build fills it in. */
declare const COMMAND_FILES: string[];

/** Gives --root to each command that a piece of advice names, since without it that would act on another repository. */
export function withRoot(advice: string): string {
  const root = givenRoot();
  if (root === undefined) return advice;
  const commands = COMMAND_FILES.map((file) => file.split("/")[0]).join("|");
  const start = new RegExp(`(?<=^|[\\s\`(])rimz(?= (${commands})\\b(?![^\`\\n]*--(root|help)))`, "g");
  return advice.replace(start, () => printable(shellLine(["rimz", "--root", root])));
}
