// A real terminal as the room's client. It is lent to the server, and relayed only if the server cannot open it.
import { writeSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { exitCodeOf } from "../../base/processes.ts";
import { printable } from "../../base/text.ts";
import type { RoomClient } from "../../room/client.ts";
import { clientEnvironment } from "../../room/environment.ts";
import type { Destination, Notifications, Results, Size } from "../../room/protocol.ts";
import { nameOwnTty } from "../../terminal/device/tty.ts";
import { ASK_COLORS, enterSequence, LEAVE_SEQUENCE } from "../../terminal/paint/outer-terminal.ts";
import { withRoot } from "../advice.ts";
import { copyToSystemClipboard } from "./clipboard.ts";
import { type Arrival, type AttachOptions, returnAfterRestart, switchRooms } from "./move.ts";

type Ending = Notifications["detached"] | { reason: "lost" } | { reason: "signal"; signal: NodeJS.Signals };

const FAREWELLS = {
  detached: "rimz: detached; the panes run on, and `rimz attach` returns to them",
  stopped: "rimz: the room was stopped",
  empty: undefined,
};

/** A server that is stuck must not keep the user from their terminal. */
const PAUSE_PATIENCE_MS = 1000;

/** The size of the terminal that could attach, or undefined if this process is not on one. */
export function terminalSize(): Size | undefined {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return undefined;
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

export function requireTerminal(): Size {
  const size = terminalSize();
  if (size) return size;
  throw new RimzError("USAGE", "attaching needs a terminal", "run it in one; `rimz pane capture` shows a pane without");
}

/** Shows the room in this terminal until the user leaves, then restores the terminal and closes `room`. */
export async function attach(room: RoomClient, options: AttachOptions = {}): Promise<void> {
  const current = { room, options };
  let ending: Ending;
  try {
    ending = await lendTerminal(current, requireTerminal());
  } finally {
    current.room.close();
  }
  if (ending.reason === "lost") throw current.room.lost();
  if (ending.reason === "signal") return void (process.exitCode = exitCodeOf(null, ending.signal));
  if (ending.reason === "hangup") return void (process.exitCode = exitCodeOf(null, "SIGHUP"));
  for (const line of [...ending.notices, FAREWELLS[ending.reason]])
    if (line) process.stderr.write(`${printable(withRoot(line))}\n`);
}

/** `current` changes as the client moves from room to room. */
async function lendTerminal(current: Arrival, size: Size): Promise<Ending> {
  const { stdin, stdout } = process;
  const notices: string[] = [];
  let hasEnded = false;
  const undo: (() => void)[] = [];
  const listen = <A extends unknown[]>(source: NodeJS.EventEmitter, event: string, listener: (...args: A) => void) => {
    source.on(event, listener as () => void);
    undo.push(() => source.off(event, listener as () => void));
  };
  const enter = () => {
    // In one write, so that the shell's screen does not show between two rooms.
    const leave = stdin.isRaw ? LEAVE_SEQUENCE : "";
    stdin.setRawMode(true);
    stdout.write(leave + enterSequence({ mouse: current.options.settings?.mouse ?? true }) + ASK_COLORS);
  };
  const sendSize = () => current.room.notify("resize", terminalSize() ?? size);
  const sendInput = (bytes: Buffer) => current.room.notify("input", { bytes: bytes.toString("latin1") });
  const relayUnlessDirect = ({ direct }: Results["attach"]) => {
    if (!direct && !hasEnded) stdin.off("data", sendInput).on("data", sendInput).resume();
  };
  const takeBack = async () => {
    const paused = current.room.request("pause", {}).catch(() => {});
    await Promise.race([paused, delay(PAUSE_PATIENCE_MS, undefined, { ref: false })]);
    stdin.off("data", sendInput).pause();
    restoreTerminal();
  };
  const suspend = async () => {
    await takeBack();
    process.kill(process.pid, "SIGSTOP");
  };
  const wake = async () => {
    if (stdin.isRaw) await takeBack();
    if (hasEnded) return;
    enter();
    sendSize();
    // If the server has gone, `room.closed` ends the attachment.
    await current.room.request("resume", {}).then(relayUnlessDirect, () => {});
  };
  /** Keys that are typed meanwhile wait in the terminal for the next room. */
  const move = async (next: Destination, isRestart: boolean) => {
    stdin.off("data", sendInput).pause();
    if (isRestart) {
      restoreTerminal();
      process.stderr.write("rimz: the room is restarting…\n");
    }
    const arrival = await (isRestart ? returnAfterRestart : switchRooms)(current, next, terminalSize() ?? size);
    current.room.close();
    Object.assign(current, arrival);
  };

  try {
    return await new Promise<Ending>((resolve, reject) => {
      const hungUp = () => resolve({ reason: "hangup", notices: [] });
      listen(process, "exit", restoreTerminal);
      undo.push(catchInterrupts((signal) => resolve({ reason: "signal", signal })));
      listen(process, "SIGTSTP", () => void suspend().catch(reject));
      listen(process, "SIGCONT", () => void wake().catch(reject));
      listen(stdout, "resize", sendSize);
      listen(stdin, "end", hungUp);
      stdin.on("error", hungUp);

      const join = () => {
        const { room, options } = current;
        if (hasEnded) return room.close();
        let hasLeft = false;
        room.on("output", ({ text }) => stdout.write(text));
        room.on("copied", ({ text }) => copyToSystemClipboard(text));
        room.on("detached", ({ reason, next, notices: told }) => {
          hasLeft = true;
          notices.push(...told);
          if (next)
            move(next, reason === "stopped")
              .then(join)
              .catch(reject);
          else resolve({ reason, notices });
        });
        void room.closed.then(() => hasLeft || resolve({ reason: "lost" }));

        enter();
        const terminal = { size: terminalSize() ?? size, env: clientEnvironment(), tty: nameOwnTty() };
        room
          .request("attach", { ...options, ...terminal })
          .then((result) => hasLeft || relayUnlessDirect(result), reject);
      };
      join();
    });
  } finally {
    hasEnded = true;
    current.room.on("output", () => {});
    await takeBack();
    for (const step of undo) step();
  }
}

function restoreTerminal(): void {
  try {
    writeSync(process.stdout.fd, LEAVE_SEQUENCE);
    process.stdin.setRawMode(false);
  } catch {
    // The terminal has closed, and there is nothing left to restore.
  }
}
