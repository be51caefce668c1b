import { writeSync } from "node:fs";
import { hasCode } from "../../base/errors.ts";

const CHUNK_BYTES = 16 * 1024;
/** A program that is reading makes room within a few turns of the event loop. After these, waits double. */
const EAGER_RETRIES = 8;
const LONGEST_WAIT_MS = 100;

interface Chunk {
  bytes: Buffer;
  start: number;
  end: number;
}

/** Writes to a non-blocking descriptor, in order, backing off while it is full. Node cannot wait for a PTY to drain. */
export class WriteQueue {
  size = 0;
  readonly #fd: number;
  /** Small writes share a chunk, so `size` is also the memory that is held. */
  #chunks: Chunk[] = [];
  #failures = 0;
  #waiters: (() => void)[] = [];

  constructor(fd: number) {
    this.#fd = fd;
  }

  push(data: string | Uint8Array): void {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    if (bytes.length === 0) return;
    if (this.size > 0) return this.#keep(bytes);
    const written = this.#write(bytes);
    if (written === bytes.length) return;
    this.#keep(bytes.subarray(written));
    this.#retryLater();
  }

  drained(): Promise<void> {
    return this.size === 0 ? Promise.resolve() : new Promise((resolve) => this.#waiters.push(resolve));
  }

  discard(): void {
    this.#chunks = [];
    this.size = this.#failures = 0;
    for (const resolve of this.#waiters.splice(0)) resolve();
  }

  #keep(bytes: Uint8Array): void {
    this.size += bytes.length;
    const last = this.#chunks.at(-1);
    if (last && last.end + bytes.length <= last.bytes.length) {
      last.bytes.set(bytes, last.end);
      last.end += bytes.length;
    } else {
      this.#chunks.push({
        bytes: Buffer.concat([bytes], Math.max(bytes.length, CHUNK_BYTES)),
        start: 0,
        end: bytes.length,
      });
    }
  }

  #flush(): void {
    for (let chunk = this.#chunks[0]; chunk; chunk = this.#chunks[0]) {
      const written = this.#write(chunk.bytes.subarray(chunk.start, chunk.end));
      if (written > 0) this.#failures = 0;
      this.size -= written;
      chunk.start += written;
      if (chunk.start < chunk.end) return this.#retryLater();
      this.#chunks.shift();
    }
    this.discard();
  }

  #retryLater(): void {
    const patience = this.#failures++ - EAGER_RETRIES;
    if (patience < 0) setImmediate(() => this.#flush());
    else setTimeout(() => this.#flush(), Math.min(2 ** patience, LONGEST_WAIT_MS)).unref();
  }

  /** Any failure but a full buffer means that nobody will ever read, so the bytes count as gone. */
  #write(bytes: Uint8Array): number {
    try {
      return writeSync(this.#fd, bytes);
    } catch (error) {
      return hasCode(error, "EAGAIN") ? 0 : bytes.length;
    }
  }
}
