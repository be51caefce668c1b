import type { Socket } from "node:net";
import { type ErrorCode, RimzError } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import { MAX_REQUEST_LENGTH } from "../limits.ts";
import type { RoomPaths } from "../paths.ts";
import type { Method, Notifications, Params, Results } from "../protocol.ts";
import { readLines } from "./wire.ts";

/** What the server sends. The method or the id decides the type of the payload. */
interface Incoming {
  id?: number | null;
  result: never;
  error?: { message: string; data?: { code: ErrorCode; hint: string } };
  method?: keyof Notifications;
  params: never;
}

/** An open connection to a room. */
export class RoomClient {
  readonly paths: RoomPaths;
  /** Settles when either side has hung up. */
  readonly closed: Promise<void>;
  /** Set if the server runs another rimz, for the few commands that go on then. */
  mismatch: RimzError | undefined;
  readonly #socket: Socket;
  readonly #pending = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  readonly #listeners = new Map<keyof Notifications, (params: never) => void>();
  #lastId = 0;

  constructor(socket: Socket, paths: RoomPaths) {
    this.paths = paths;
    this.#socket = socket;
    readLines(socket, (line) => this.#receive(line));
    // Every error is followed by `close`.
    socket.on("error", () => {});
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    socket.once("close", () => {
      for (const call of this.#pending.values()) call.reject(this.lost());
    });
  }

  get isClosed(): boolean {
    return this.#socket.destroyed;
  }

  /** Rejects with the server's own RimzError. */
  request<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    return new Promise((resolve, reject) => {
      if (this.#socket.destroyed) throw this.lost();
      this.#send({ id: ++this.#lastId, method, params });
      this.#pending.set(this.#lastId, { resolve, reject });
    });
  }

  /** A request that gets no answer. */
  notify<M extends Method>(method: M, params: Params<M>): void {
    this.#send({ method, params });
  }

  on<N extends keyof Notifications>(name: N, listener: (params: Notifications[N]) => void): void {
    this.#listeners.set(name, listener);
  }

  close(): void {
    this.#socket.destroy();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  lost(): RimzError {
    return new RimzError(
      "ERROR",
      "the room's server went away",
      `\`rimz agents resume\` reopens its agents; its log is ${this.paths.log}`,
    );
  }

  #send(call: object): void {
    const line = JSON.stringify({ jsonrpc: "2.0", ...call });
    if (line.length > MAX_REQUEST_LENGTH) {
      throw new RimzError(
        "USAGE",
        `that is more than the ${formatBytes(MAX_REQUEST_LENGTH)} that a room takes at once`,
        "send it in parts",
      );
    }
    this.#socket.write(`${line}\n`);
  }

  #receive(line: string): void {
    const { id, result, error, method, params }: Incoming = JSON.parse(line);
    if (method) return this.#listeners.get(method)?.(params);
    const call = this.#pending.get(id ?? 0);
    this.#pending.delete(id ?? 0);
    if (error)
      call?.reject(
        new RimzError(error.data?.code ?? "ERROR", error.message, error.data?.hint ?? `see ${this.paths.log}`),
      );
    else call?.resolve(result);
  }
}
