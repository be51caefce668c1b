// Starting Node for a confined pane's supervisor takes longer than all the rest of confining it. So a room that expects
// such panes keeps one supervisor started, on a terminal of its own, which the next of them takes over.
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { entryAt } from "../../base/files.ts";
import { ownProgram } from "../../base/paths.ts";
import { environmentOnTerminal, Pty, type PtyOptions } from "../../terminal/device/pty.ts";
import { outsideAnyPane, ROOM_TAG } from "../environment.ts";
import { type Order, STANDBY_FLAG } from "../order.ts";
import { makePrivateFolders } from "../place.ts";
import { logError } from "./log.ts";
import type { Room } from "./room.ts";

/** Leaves the processors to the launch that has just been made. */
const REFILL_MS = 250;

const [NODE, SCRIPT] = ownProgram("confine");
const installedAt = () => entryAt(SCRIPT)?.ctimeMs;

interface Spare {
  pty: Pty;
  installedAt: number | undefined;
  /** Present once it waits for its order. */
  line?: Socket;
  taker?: Pick<PtyOptions, "onData" | "onExit">;
}

export class Standby {
  isWanted = false;
  readonly #room: Pick<Room, "place" | "tag" | "stopping">;
  #spare: Spare | undefined;

  constructor(room: Pick<Room, "place" | "tag" | "stopping">) {
    this.#room = room;
  }

  /** Starts a pane's program, or has the spare become it. */
  start(options: PtyOptions): Pty {
    if (this.isWanted) setTimeout(() => this.#refill(), REFILL_MS);
    return this.#take(options) ?? new Pty(options);
  }

  #take(options: PtyOptions): Pty | undefined {
    const { argv, cwd, env, cols, rows } = options;
    const [node, script, ...args] = argv;
    const spare = this.#spare;
    if (node !== NODE || script !== SCRIPT || !spare?.line) return undefined;
    this.#spare = undefined;
    // One from before an upgrade might not know all that a newer plan forbids.
    if (spare.installedAt !== installedAt()) {
      spare.pty.close();
      return undefined;
    }

    spare.taker = options;
    spare.pty.resize(cols, rows);
    spare.line.end(JSON.stringify({ args, cwd, env: environmentOnTerminal(env, cwd) } satisfies Order));
    return spare.pty;
  }

  #refill(): void {
    const { place, tag, stopping } = this.#room;
    if (this.#spare || stopping) return;
    makePrivateFolders(place);
    const socket = place.standbySocket;
    const spare: Spare = {
      installedAt: installedAt(),
      pty: new Pty({
        argv: [NODE, SCRIPT, STANDBY_FLAG, socket],
        cwd: "/",
        env: { ...outsideAnyPane(process.env), [ROOM_TAG]: tag },
        cols: 80,
        rows: 24,
        onData: (bytes) => spare.taker?.onData(bytes),
        onExit: (exitCode) => {
          listener.close();
          if (this.#spare === spare) this.#spare = undefined;
          spare.taker?.onExit(exitCode);
        },
      }),
    };
    const listener = createServer((line) => {
      spare.line = line.on("error", logError);
      listener.close();
    });
    this.#spare = spare;
    rmSync(socket, { force: true });
    listener.on("error", logError).listen(socket);
  }
}
