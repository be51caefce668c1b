// Behind the firewall a program has no network at all. Its one way out is this proxy, on a socket in its entry folder.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { connect } from "node:net";
import { addAbortSignal, type Duplex, pipeline } from "node:stream";

interface Destination {
  host: string;
  port: number | undefined;
}

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** `signal` cuts the connections that are open, which closing the server would wait for. */
export async function createProxy(allowed: readonly string[], signal: AbortSignal): Promise<Server> {
  const { createServer, request } = await import("node:http");

  function forward(incoming: IncomingMessage, response: ServerResponse) {
    const url = URL.canParse(incoming.url ?? "") ? new URL(incoming.url ?? "") : undefined;
    const authority = `${url?.hostname}:${url?.port || 80}`;
    if (url?.protocol !== "http:" || !isAllowed(allowed, authority))
      return void response.writeHead(403).end(refusal(authority));
    const headers = { ...incoming.headers, host: url.host };
    const outgoing = request(url, { method: incoming.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      pipeline(answer, response, () => {});
    });
    outgoing.on("error", ({ message }) =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(message),
    );
    response.on("close", () => outgoing.destroy());
    incoming.pipe(outgoing);
  }

  return createServer({ requestTimeout: 0 }, forward)
    .on("connection", (client) => addAbortSignal(signal, client))
    .on("connect", ({ url = "" }, client, head) => tunnel(allowed, url, client, head));
}

export function isAllowed(allowed: readonly string[], authority: string): boolean {
  const wanted = parse(authority);
  return allowed.map(parse).some((rule) => {
    if (!rule || !wanted?.port || (rule.port !== undefined && rule.port !== wanted.port)) return false;
    return rule.host.startsWith("*.") ? wanted.host.endsWith(rule.host.slice(1)) : wanted.host === rule.host;
  });
}

/** The names that mean the sandbox's own servers: loopback, unless the user has allowed the host's under that name. */
export function bypassedHosts(allowed: readonly string[]): string[] {
  return LOOPBACK.filter((name) => !allowed.some((rule) => parse(rule)?.host === name));
}

function tunnel(allowed: readonly string[], authority: string, client: Duplex, head: Buffer): void {
  client.on("error", () => {});
  const { host, port } = parse(authority) ?? {};
  if (!port || !isAllowed(allowed, authority))
    return void client.end(`HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n${refusal(authority)}`);

  const server = connect({ host, port, allowHalfOpen: true });
  client.once("error", () => server.destroy());
  const refuse = () => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  server.once("error", refuse).once("connect", () => {
    server.off("error", refuse).write(head);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    pipeline(client, server, () => {});
    pipeline(server, client, () => {});
  });
}

function parse(authority: string): Destination | undefined {
  const [, name, address, port] = /^(?:([\w*.-]+?)\.?|\[([\da-f:]+)\])(?::(\d+))?$/.exec(authority.toLowerCase()) ?? [];
  const host = name ?? address;
  if (host === undefined || Number(port) > 65_535) return undefined;
  return { host, port: port === undefined ? undefined : Number(port) };
}

function refusal(authority: string): string {
  return `rimz's firewall blocks ${authority}; the user can add it to isolation.allow-hosts\n`;
}
