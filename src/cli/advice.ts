import { printable, shellLine } from "../base/text.ts";
import { givenRoot } from "../base/working-folder.ts";

/** The files below commands/, without their extension and with spaces between. The build fills it in. */
declare const COMMAND_FILES: string;

/** `--host` tells the far rimz what its caller calls it. No pane or hook that it starts may inherit that. */
export const HOST_VARIABLE = "RIMZ_REACHED_AS";
const host = process.env[HOST_VARIABLE];
delete process.env[HOST_VARIABLE];

/** Gives --root and --host to each command that a piece of advice names, which would else act on another repository. */
export function withRoot(advice: string): string {
  const root = givenRoot();
  const flags = [...(host ? ["--host", host] : []), ...(root ? ["--root", root] : [])];
  if (flags.length === 0) return advice;
  const commands = COMMAND_FILES.split(" ")
    .map((file) => file.split("/")[0])
    .join("|");
  const start = new RegExp(`(?<=^|[\\s\`(])rimz(?= (${commands})\\b(?![^\`\\n]*--(root|help)))`, "g");
  return advice.replace(start, () => printable(shellLine(["rimz", ...flags])));
}
