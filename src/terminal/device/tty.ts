// A user's terminal, opened by another process than the one that was started in it.
import { closeSync, constants, fstatSync, openSync, type Stats, statSync } from "node:fs";
import type { ConnectOpts, SocketConstructorOpts } from "node:net";
import { ReadStream } from "node:tty";
import { WriteQueue } from "./write-queue.ts";

export interface TtyName {
  path: string;
  /** `DEV:INO`. In another process namespace, the same path may lead to somebody else's terminal. */
  id: string;
  /** The process that runs in it. */
  pid: number;
}

export interface TtyListener {
  /** The bytes are overwritten by the next read. */
  onData(bytes: Uint8Array): void;
  onHangUp(): void;
}

const readBuffer = Buffer.allocUnsafeSlow(8 * 1024);

const idOf = ({ dev, ino }: Stats) => `${dev}:${ino}`;

/** Undefined if this process reads one terminal and writes to another. Node cannot send a descriptor, hence the path. */
export function nameOwnTty(): TtyName | undefined {
  const id = idOf(fstatSync(0));
  return id === idOf(fstatSync(1)) ? { path: `/proc/${process.pid}/fd/0`, id, pid: process.pid } : undefined;
}

/** Undefined where the terminal is out of reach: without /proc, or after `su`, when it belongs to another user. */
export function openTty({ path, id }: TtyName, listener: TtyListener): Tty | undefined {
  let fd: number | undefined;
  try {
    const device = statSync(path);
    if (!device.isCharacterDevice() || idOf(device) !== id) return undefined;
    fd = openSync(path, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
    return new Tty(fd, listener);
  } catch {
    if (fd !== undefined) closeSync(fd);
    return undefined;
  }
}

export class Tty {
  readonly output: WriteQueue;
  readonly #stream: ReadStream;

  constructor(fd: number, listener: TtyListener) {
    const callback = (length: number) => {
      listener.onData(readBuffer.subarray(0, length));
      return true;
    };
    const options: SocketConstructorOpts & ConnectOpts = { onread: { buffer: readBuffer, callback } };
    this.#stream = new ReadStream(fd, options);
    this.#stream.on("error", () => listener.onHangUp()).on("end", () => listener.onHangUp());
    this.#stream.resume();
    // Where it can, Node opens the terminal once more, and then closes only its own descriptor.
    const { fd: streamFd } = (this.#stream as ReadStream & { _handle: { fd: number } })._handle;
    if (streamFd !== fd) closeSync(fd);
    this.output = new WriteQueue(streamFd);
  }

  close(): void {
    this.output.discard();
    this.#stream.destroy();
  }
}
