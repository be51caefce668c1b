import { plural } from "../../base/text.ts";
import type { Checkpoint } from "../../worktree/checkpoints/records.ts";
import { fileList } from "./receipts.ts";

export function sizeText({ files, added, deleted }: Checkpoint["change"]): string {
  return files === 0 ? "no files" : `${plural(files, "file")} +${added} -${deleted}`;
}

export function leftOutLine(paths: string[]): [string, string | false] {
  return ["left out", paths.length > 0 && `${fileList(paths)} (over 50 MB, unreadable, or a repository)`];
}
