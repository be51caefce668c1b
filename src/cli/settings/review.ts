// What `rimz trust` shows before it asks.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../base/files.ts";
import { plural } from "../../base/text.ts";
import type { Config } from "../../config/load.ts";
import { gitAlone } from "../../git/repository.ts";

/** Every line of the file, marked where it differs from what was accepted. */
export async function showText(accepted: string | undefined, text: string): Promise<string> {
  const lines = accepted === undefined ? text.replace(/[^\n]+/g, "  $&") : await markChanges(accepted, text);
  // These could hide text, reorder it, or steer the terminal.
  const unseen = /(?![\n\t])[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return lines
    .replace(/\n$/, "")
    .replace(unseen, (letter) => `<U+${letter.codePointAt(0)?.toString(16).toUpperCase()}>`);
}

async function markChanges(before: string, after: string): Promise<string> {
  using scratch = scratchFolder();
  const paths = [before, after].map((text, index) => {
    const path = join(scratch.path, String(index));
    writeFileSync(path, text.replace(/(?<=[^\n])$/, "\n"));
    return path;
  });
  const plainly = ["--no-index", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--unified=100000"];
  const { stdout } = await gitAlone.run(["diff", ...plainly, ...paths], { env: { GIT_DIFF_OPTS: "" } });
  return /\n@@.*\n([^]*)/.exec(stdout.toString())?.[1] ?? after;
}

/** In plain words, since a key's name does not say that it costs files. */
export function describeDeletions({ agents: before }: Config, { agents: after }: Config): string[] {
  const { regenerable, "restore-days": days } = after.worktree;
  const isNewList = regenerable.length > 0 && regenerable.join("\0") !== before.worktree.regenerable.join("\0");
  const notes = Object.entries(after.teams).flatMap(([name, team]) =>
    team["scratch-files"].filter((pattern) => !before.teams[name]?.["scratch-files"].includes(pattern)),
  );
  return [
    isNewList && `a removal will delete these ignored folders without saving them: ${regenerable.join(", ")}`,
    days < before.worktree["restore-days"] &&
      `a removal can be undone for only ${plural(days, "day")}, instead of ${before.worktree["restore-days"]}`,
    notes.length > 0 && `these files will not keep a team's tree from being removed: ${notes.join(", ")}`,
  ].filter((line) => line !== false);
}
