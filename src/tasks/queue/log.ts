import { createReadStream, fstatSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { entryAt, openFile, readText } from "../../base/files.ts";
import type { Reading } from "../../worktree/tree/context.ts";
import { isOpen, logPath, readTask } from "./records.ts";

const POLL_MS = 200;

/** All that is kept of a task's log, and with `follow` whatever is added until the task has ended. */
export async function* readLog(context: Reading, id: string, { follow = false } = {}): AsyncGenerator<string> {
  const path = logPath(context.repo, id);
  const decoder = new TextDecoder();
  yield readText(`${path}.old`) ?? "";
  for (let start = 0, inode: number | undefined; ; await delay(POLL_MS)) {
    const isLast = !follow || !isOpen(readTask(context, id));
    // A full log is renamed, and a new one begun.
    const now = entryAt(path)?.ino;
    const parts = inode === undefined || now === inode ? [path] : [`${path}.old`, path];
    for (const part of parts.filter(entryAt)) {
      using file = openFile(part, "r");
      const { ino } = fstatSync(file.fd);
      if (ino !== inode) [start, inode] = [0, ino];
      for await (const bytes of createReadStream(part, { fd: file.fd, autoClose: false, start })) {
        start += bytes.length;
        yield decoder.decode(bytes, { stream: true });
      }
    }
    if (isLast) return;
  }
}
