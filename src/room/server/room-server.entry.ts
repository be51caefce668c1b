// The room's server: `room-server ROOT`. It lives while it has a pane, a client, a task or an active loop.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { basename, dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { startWatchdog } from "../../base/child/watchdog.ts";
import { entryAt } from "../../base/files.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { withLock } from "../../base/lock.ts";
import { ownProgram } from "../../base/paths.ts";
import { log, logError, oneLine, openLog } from "../log.ts";
import { Room } from "../model/room.ts";
import { makePrivateFolders, roomPaths, type RoomPaths } from "../paths.ts";
import { GitWorker } from "../trees/git-worker.ts";
import { watchQuietly } from "../watch.ts";
import { assemble } from "./assemble.ts";

/** Set here because on Node's command line they would make V8 reject every code cache. */
const V8_FLAGS = [
  // Parsing makes only short-lived garbage, for which V8 would otherwise set aside tens of megabytes.
  "--semi-space-growth-factor=1",
  // Nobody types fast enough for the way of a key to count as hot, so it would stay in the interpreter.
  "--always-sparkplug",
  "--no-lazy-feedback-allocation",
];

const paths = roomPaths(process.argv[2] ?? "/");
makePrivateFolders(paths);
openLog(paths.log);
// A fault in one request or pane must not end everybody's agents.
process.on("uncaughtException", (error) => log(`uncaught: ${oneLine(error)}`));
// A server is started only when none answers, so one in another PID namespace went down with its container.
withLock(paths.lock, { what: "the room", waitMs: 15_000, overridesUnseen: true }, serve).then(
  () => process.exit(0),
  (error: unknown) => {
    logError(error);
    process.exit(1);
  },
);

async function serve(): Promise<void> {
  const room = new Room(paths);
  const { admit, hangUp } = assemble(room, new GitWorker(ownProgram("room-trees")), ownProgram("rimz"), [
    ...ownProgram("unattended"),
    "task",
  ]);
  // The panes of a killed server are hung up, but a process that ignores that would live on.
  const dismissWatchdog = startWatchdog([...ownProgram("end-panes"), String(process.pid), room.tag]);
  const stopListening = listen(paths, () => createServer(admit));
  catchInterrupts(() => void room.stop());
  // Whoever started the server closes this once connected. Until then the room must not end for want of a client.
  void room.track(() => once(process.stdin.resume(), "end"));
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  log(`started for ${paths.root}`);

  await once(room.events, "stopping");
  stopListening();
  await room.stop();
  await Promise.all([dismissWatchdog(), hangUp()]);
  log("stopped");
}

/** Listens on the room's socket, and again whenever something such as a cleaner of /tmp deletes it. */
function listen(paths: RoomPaths, newServer: () => Server): () => void {
  let server: Server | undefined;
  const open = () => {
    server?.close();
    // The lock is held, so a socket here was left by a server that died.
    rmSync(paths.socket, { force: true });
    const mask = process.umask(0o177);
    server = newServer().on("error", logError).listen(paths.socket);
    process.umask(mask);
  };
  open();
  const watcher = watchQuietly(dirname(paths.socket), (name) => {
    if (name === basename(paths.socket) && !entryAt(paths.socket)) open();
  });
  return () => {
    watcher?.close();
    server?.close();
  };
}
