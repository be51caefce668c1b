import { processTable } from "../../../base/process-table/index.ts";
import { openTty, type Tty, type TtyListener, type TtyName } from "../../../terminal/device/tty.ts";
import type { Peer } from "../../rpc/peer.ts";

/** Sooner than a person could stop the client and type at its shell, and seldom enough to cost typing little. */
const CLIENT_CHECK_MS = 200;

/**
 * The way to a client's terminal. The server reads and writes the device itself where it can, which spares each key
 * two trips through the client. Otherwise the client relays.
 */
export class Link {
  readonly #peer: Peer;
  readonly #name: TtyName | undefined;
  readonly #listener: TtyListener;
  #tty: Tty | undefined;
  #isPaused = false;
  #checkedAt = 0;

  constructor(peer: Peer, name: TtyName | undefined, listener: TtyListener) {
    this.#peer = peer;
    this.#name = name;
    const onData = (bytes: Uint8Array) => {
      this.#pauseIfClientStopped();
      if (!this.#isPaused) listener.onData(bytes);
    };
    this.#listener = { ...listener, onData };
    this.resume();
  }

  get isDirect(): boolean {
    return this.#tty !== undefined;
  }

  /** Whether some of what was written is still waiting to be read. */
  get isBehind(): boolean {
    return (this.#tty ? this.#tty.output.size : this.#peer.socket.writableLength) > 0;
  }

  whenCaughtUp(then: () => void): void {
    const { socket } = this.#peer;
    if (this.#tty) void this.#tty.output.drained().then(then);
    else if (socket.writable) socket.write("", then);
  }

  write(text: string): void {
    this.#pauseIfClientStopped();
    if (this.#tty) this.#tty.output.push(text);
    else if (!this.#isPaused) this.#peer.notify("output", { text });
  }

  /** Leaves the terminal alone. What is written meanwhile is lost. */
  pause(): void {
    this.#isPaused = true;
    this.#tty?.close();
    this.#tty = undefined;
  }

  resume(): void {
    this.#isPaused = false;
    this.#tty ??= this.#name && openTty(this.#name, this.#listener);
  }

  /** SIGSTOP gives a client no chance to say so, and its shell then takes the terminal. It resumes on waking. */
  #pauseIfClientStopped(): void {
    if (!this.#name || !this.#tty || performance.now() - this.#checkedAt < CLIENT_CHECK_MS) return;
    this.#checkedAt = performance.now();
    if (processTable.one(this.#name.pid)?.stopped) this.pause();
  }
}
