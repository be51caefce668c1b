// What follows from the things that a pane's program does.
import { constants } from "node:os";
import { RimzError } from "../../base/errors.ts";
import type { EmulatorEvent } from "../../terminal/emulator.ts";
import { log, logError } from "../log.ts";
import type { Pane } from "./pane.ts";
import { type Room, wasKilled } from "./room.ts";

/** A hang-up is how a forced removal ends a tree's panes. */
const HUNG_UP = 128 + constants.signals.SIGHUP;

/** A program that fails this soon never really started, and nobody may be there to read why. */
const FALSE_START_MS = 2000;

export function followPanes(room: Room): void {
  room.events.on("opened", (pane) => followPane(room, pane));
}

function followPane(room: Room, pane: Pane): void {
  const who = () => ({ pane: pane.id, handle: pane.handle, channel: pane.channel });
  const look = () => ({ status: pane.status, reason: pane.reason, reported: pane.agent?.reported !== undefined });
  let last = look();
  room.announce({ type: "pane.opened", ...who(), pid: pane.pty?.pid ?? 0, status: last.status });

  pane.on("spawn", () => room.arrange());
  pane.on("signal", (event) => {
    if (event.type === "notification")
      room.announce({ type: "pane.notification", ...who(), text: notificationText(event) });
  });
  pane.on("change", () => {
    if (pane.closed) return;
    const now = look();
    if (now.status === last.status && now.reason === last.reason && now.reported === last.reported) return;
    const needsUser = now.status === "blocked" || (now.status === "done" && last.status === "working");
    if (now.status !== last.status) pane.statusSince = Date.now();
    last = now;
    room.announce({ type: "pane.status", ...who(), ...now });
    room.events.emit("status", pane, needsUser);
  });
  pane.on("exit", (exitCode) => {
    const { pty } = pane;
    // Node hears of signals last, and one that stops the room may be why the program ended.
    setImmediate(() => {
      if (room.stopping || pane.pty !== pty) return;
      log(`${pane.address} exited with ${exitCode}`);
      room.announce({ type: "pane.exited", ...who(), exitCode });
      followExit(room, pane, exitCode);
    });
  });
}

function followExit(room: Room, pane: Pane, exitCode: number): void {
  const isKilled = wasKilled(exitCode);
  if (pane.agent && !isKilled) {
    const kept = pane.tree?.reclaim
      ? `rimz: tree ${pane.tree.path} kept; \`rimz worktree sweep\` reclaims it once its work lands`
      : undefined;
    try {
      return pane.leaveShell(pane.shellSpec(room.viewerFor({ pane: pane.id })), kept);
    } catch (error) {
      logError(error);
      if (error instanceof RimzError) room.tell([`rimz: ${pane.address} has closed: ${error.message}`, error.hint]);
    }
  }
  const tab = room.tabOf(pane);
  const remains = pane.spec.remains && (exitCode !== 0 || pane.wasInterrupted) && exitCode !== HUNG_UP;
  if (remains && room.isLookedAt(tab)) return room.keepDead(pane, exitCode);
  if (exitCode !== 0 && performance.now() - pane.startedAt < FALSE_START_MS && !isKilled) {
    const lastWords = pane.emulator.capture({ scrollback: false }).trim().split("\n").at(-1);
    room.tell([
      `rimz: ${pane.address} exited with ${exitCode}`,
      ...(lastWords ? [`  ${lastWords.slice(0, 500)}`] : []),
    ]);
  }
  if (remains) return room.keepDead(pane, exitCode);
  const by = isKilled ? undefined : room.viewerTypingIn(pane);
  void room.close(pane, { cause: isKilled ? "killed" : "exited", by, reach: pane.agent ? "everything" : "session" });
}

export function notificationText({ title, body }: Extract<EmulatorEvent, { type: "notification" }>): string {
  return [title, body].filter(Boolean).join(": ");
}
