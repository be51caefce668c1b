import { rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt, namesIn } from "../base/files.ts";
import { unlessLocked, withLock } from "../base/lock.ts";
import { rimzHome } from "../base/paths.ts";
import { filesOfRoom } from "./paths.ts";

/** A newer log may yet be wanted, to see why the server died. */
const LOG_KEPT_MS = 7 * 86_400_000;

/** Deletes the sockets and old logs of rooms whose server is gone. Their messages stay. */
export async function clearDeadRooms({ dryRun = false } = {}): Promise<{ paths: string[]; bytes: number }> {
  const cleared = { paths: [] as string[], bytes: 0 };
  const rooms = join(rimzHome(), "rooms");
  for (const folder of namesIn(rooms).map((name) => join(rooms, name))) {
    if (!entryAt(folder)?.isDirectory()) continue;
    const { socket, log, lock } = filesOfRoom(folder);
    const clear = () => {
      for (const path of [socket, log, `${log}.old`]) {
        const entry = entryAt(path);
        if (!entry || (path.startsWith(log) && Date.now() - entry.mtimeMs < LOG_KEPT_MS)) continue;
        if (!dryRun) rmSync(path, { force: true });
        cleared.paths.push(path);
        cleared.bytes += entry.size;
      }
    };
    await unlessLocked(withLock(lock, { what: "the room", waitMs: 0 }, clear));
  }
  return cleared;
}
