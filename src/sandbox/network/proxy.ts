// A confined program has a network with nothing in it. Its way out is this HTTP proxy, which runs on the host.
import {
  type ClientRequest,
  createServer,
  type IncomingMessage,
  request,
  type Server,
  type ServerResponse,
} from "node:http";
import type { Socket } from "node:net";
import { addAbortSignal, type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../base/errors.ts";
import { authorityOf, type Destination, parseDestination } from "./hosts.ts";
import { chooseRoute, type Policy, REAL_SURROUNDINGS, type Route } from "./route.ts";
import { connectToAny, splice } from "./sockets.ts";
import { isSocks, requestThrough, tunnelThrough, upstreamFor } from "./upstream.ts";

interface Passage {
  route: Exclude<Route, { way: "refused" }>;
  destination: Destination;
  signal: AbortSignal;
}

type Router = (scheme: "http" | "https", authority: string) => Promise<Passage>;

class Refusal extends Error {}

/** `env` names the user's own proxy. `signal` cuts the connections that are open, which closing would wait for. */
export function createProxy(
  policy: Policy,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  surroundings = REAL_SURROUNDINGS,
): Server {
  const router: Router = async (scheme, authority) => {
    const destination = parseDestination(authority);
    if (!destination) throw new Refusal(`rimz's proxy cannot read ${authority} as a host and port`);
    const route = await chooseRoute(policy, destination, upstreamFor(scheme, destination, env), surroundings);
    if (route.way === "refused") throw new Refusal(route.reason);
    return { route, destination, signal };
  };
  return createServer({ requestTimeout: 0 }, (incoming, response) => void forward(router, incoming, response))
    .on("connection", (client) => addAbortSignal(signal, client))
    .on("connect", ({ url = "" }, client, head) => void tunnel(router, url, client, head));
}

async function forward(router: Router, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const fail = (error: unknown) => {
    const { status, text } = explain(error);
    if (response.headersSent) response.destroy();
    else response.writeHead(status).end(text);
  };
  try {
    const outgoing = await repeatRequest(router, incoming);
    outgoing.on("error", fail).on("response", (answer) => {
      try {
        response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
        pipeline(answer, response, () => {});
      } catch (error) {
        // Node reads some answers that it refuses to write, such as one with the status 000.
        fail(error);
      }
    });
    if (response.destroyed) return void outgoing.destroy();
    response.on("close", () => outgoing.destroy());
    incoming.pipe(outgoing);
  } catch (error) {
    fail(error);
  }
}

async function repeatRequest(router: Router, incoming: IncomingMessage): Promise<ClientRequest> {
  const { method, url: target = "" } = incoming;
  if (!URL.canParse(target) || !/^http:/i.test(target))
    throw new Refusal("rimz's proxy takes an http: URL, or CONNECT for anything else");
  const url = new URL(target);
  const passage = await router("http", authorityOf(url));
  const { route, signal } = passage;
  const ownHeaders = Object.entries(incoming.headers).filter(([name]) => !name.startsWith("proxy-"));
  const headers = { ...Object.fromEntries(ownHeaders), host: url.host, connection: "close" };
  const path = url.pathname + url.search;
  // Many proxies allow CONNECT only to port 443, so a plain request stays one.
  if (route.way === "upstream" && !isSocks(route.proxy))
    return requestThrough(route.proxy, { method, path: url.origin + path, headers, signal });
  const socket = await connectBy(passage);
  return request({ method, path, headers, createConnection: () => socket });
}

async function tunnel(router: Router, authority: string, client: Duplex, head: Buffer): Promise<void> {
  client.on("error", () => {});
  try {
    const server = await connectBy(await router("https", authority));
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    server.write(head);
    splice(client, server);
  } catch (error) {
    const { status, text } = explain(error);
    client.end(
      `HTTP/1.1 ${status} ${status === 403 ? "Forbidden" : "Bad Gateway"}\r\nConnection: close\r\n\r\n${text}`,
    );
  }
}

function connectBy({ route, destination, signal }: Passage): Promise<Socket> {
  return route.way === "direct"
    ? connectToAny(route.addresses, destination.port, signal)
    : tunnelThrough(route.proxy, destination, signal);
}

function explain(error: unknown): { status: number; text: string } {
  if (error instanceof Refusal) return { status: 403, text: `${error.message}\n` };
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return { status: 502, text: `rimz's proxy could not connect: ${messageOf(cause)}\n` };
}
