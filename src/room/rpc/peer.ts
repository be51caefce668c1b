// One connection to the server: JSON-RPC 2.0, a message to a line.
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { MAX_REQUEST_LENGTH } from "../limits.ts";
import { logError } from "../log.ts";
import { type Caller, type CheckedParams, type Method, type Notifications, PARAMS, type Results } from "../protocol.ts";
import { readLines } from "./wire.ts";

export type Methods = {
  [M in Method]: (params: CheckedParams<M>, peer: Peer) => Results[M] | Promise<Results[M]>;
};

const RPC_CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, refused: -32000 };

/** A client that lets this much go unread is not coming back for it. */
const MAX_UNREAD = 64 * 1024 * 1024;

const Request = v.object({
  jsonrpc: v.literal("2.0"),
  id: v.optional(v.union([v.string(), v.number(), v.null()])),
  method: v.string(),
  params: v.optional(v.unknown(), {}),
});
type Id = v.InferOutput<typeof Request>["id"];

const isMethod = (name: string): name is Method => Object.hasOwn(PARAMS, name);

export class Peer {
  readonly socket: Socket;
  caller: Caller = {};
  subscribed = false;
  readonly #methods: Methods;

  constructor(socket: Socket, methods: Methods) {
    this.socket = socket;
    this.#methods = methods;
    // Every error is followed by `close`.
    socket.on("error", () => {});
    readLines(
      socket,
      (line) => this.#receive(line),
      MAX_REQUEST_LENGTH,
      () => {
        this.#refuse(null, "request", `a request holds at most ${MAX_REQUEST_LENGTH} characters`);
        void this.hangUp();
      },
    );
  }

  notify<N extends keyof Notifications>(method: N, params: Notifications[N]): void {
    this.#send({ method, params });
  }

  /** Lets the last answers go out, but does not wait long for a client that has stalled. */
  async hangUp(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    await Promise.race([new Promise<void>((resolve) => this.socket.end(resolve)), delay(1000)]);
    this.socket.destroy();
  }

  #receive(line: string): void {
    if (line.trim() === "") return;
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch {
      return this.#refuse(null, "parse", "the line is not JSON");
    }
    const request = v.safeParse(Request, json);
    if (!request.success) return this.#refuse(null, "request", "the line is not a JSON-RPC 2.0 request");
    const { id, method, params } = request.output;
    if (isMethod(method)) void this.#answer(id, method, params);
    else this.#refuse(id, "method", `there is no method \`${method.slice(0, 100)}\``);
  }

  async #answer<M extends Method>(id: Id, method: M, params: unknown): Promise<void> {
    try {
      const checked = v.safeParse(PARAMS[method], params, { abortEarly: true });
      if (!checked.success) {
        const [issue] = checked.issues;
        return this.#refuse(
          id,
          "params",
          `${method}: ${v.getDotPath(issue) ?? "params"}: ${issue.message.slice(0, 200)}`,
        );
      }
      const result = await this.#methods[method](checked.output, this);
      if (id !== undefined) this.#send({ id, result });
    } catch (error) {
      if (!(error instanceof RimzError)) logError(error);
      this.#fail(id, "refused", toRimzError(error));
    }
  }

  #refuse(id: Id, kind: keyof typeof RPC_CODES, message: string): void {
    this.#fail(id, kind, new RimzError("USAGE", message, "docs/reference/protocol.md describes the requests"));
  }

  #fail(id: Id, kind: keyof typeof RPC_CODES, { code, message, hint }: RimzError): void {
    if (id !== undefined) this.#send({ id, error: { code: RPC_CODES[kind], message, data: { code, hint } } });
  }

  #send(message: object): void {
    if (this.socket.writableLength > MAX_UNREAD) this.socket.destroy();
    if (this.socket.writable) this.socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}
