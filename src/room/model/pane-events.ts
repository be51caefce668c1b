// What follows from the things that a pane's program does.
import { constants } from "node:os";
import { RimzError } from "../../base/errors.ts";
import type { EmulatorEvent } from "../../terminal/emulator.ts";
import { log, logError } from "../log.ts";
import type { Pane } from "./pane.ts";
import type { Room } from "./room.ts";

const { SIGHUP, SIGKILL, SIGTERM } = constants.signals;
/** Ctrl-C and a crash are not among these: after either, the user wants the agent's last words and a shell. */
const KILLED = [SIGHUP, SIGKILL, SIGTERM].map((signal) => 128 + signal);

/** A program that fails this soon never really started, and its pane closes before anyone can read why. */
const FALSE_START_MS = 2000;

export function followPanes(room: Room): void {
  room.events.on("opened", (pane) => followPane(room, pane));
}

function followPane(room: Room, pane: Pane): void {
  const who = { pane: pane.id, handle: pane.handle, channel: pane.channel };
  const look = () => ({ status: pane.status, reason: pane.reason, reported: pane.agent?.reported !== undefined });
  let last = look();
  room.announce({ type: "pane.opened", ...who, pid: pane.pty?.pid ?? 0, status: last.status });

  pane.on("spawn", () => room.arrange());
  pane.on("signal", (event) => {
    if (event.type === "notification")
      room.announce({ type: "pane.notification", ...who, text: notificationText(event) });
  });
  pane.on("change", () => {
    if (pane.closed) return;
    const now = look();
    if (now.status === last.status && now.reason === last.reason && now.reported === last.reported) return;
    const needsUser = now.status === "blocked" || (now.status === "done" && last.status === "working");
    last = now;
    room.announce({ type: "pane.status", ...who, ...now });
    room.events.emit("status", pane, needsUser);
  });
  pane.on("exit", (exitCode) => {
    const { pty } = pane;
    // Node hears of signals last, and one that stops the room may be why the program ended.
    setImmediate(() => {
      if (room.stopping || pane.pty !== pty) return;
      log(`${pane.address} exited with ${exitCode}`);
      room.announce({ type: "pane.exited", ...who, exitCode });
      followExit(room, pane, exitCode);
    });
  });
}

function followExit(room: Room, pane: Pane, exitCode: number): void {
  const wasKilled = KILLED.includes(exitCode);
  if (pane.agent && !wasKilled) {
    const kept = pane.tree?.reclaim
      ? `rimz: worktree ${pane.tree.path} kept; \`rimz worktree sweep\` reclaims it once its work lands`
      : undefined;
    try {
      return pane.leaveShell(pane.shellSpec(room.viewerFor({ pane: pane.id })), kept);
    } catch (error) {
      logError(error);
      if (error instanceof RimzError) room.tell([`rimz: ${pane.address} has closed: ${error.message}`, error.hint]);
    }
  }
  if (exitCode !== 0 && performance.now() - pane.startedAt < FALSE_START_MS && !wasKilled) {
    const lastWords = pane.emulator.capture({ scrollback: false }).trim().split("\n").at(-1);
    room.tell([
      `rimz: ${pane.address} exited with ${exitCode}`,
      ...(lastWords ? [`  ${lastWords.slice(0, 500)}`] : []),
    ]);
  }
  const by = wasKilled ? undefined : room.viewerTypingIn(pane);
  void room.close(pane, { cause: wasKilled ? "killed" : "exited", by, reach: pane.agent ? "everything" : "session" });
}

export function notificationText({ title, body }: Extract<EmulatorEvent, { type: "notification" }>): string {
  return [title, body].filter(Boolean).join(": ");
}
