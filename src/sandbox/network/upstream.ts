// The user's own proxy, which rimz's goes through. Its address and password stay on the host.
import { once } from "node:events";
import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders, RequestOptions } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { addAbortSignal } from "node:stream";
import { type Destination, formatDestination, parseHost } from "./hosts.ts";
import { isInRanges } from "./this-machine.ts";

export const isSocks = (proxy: URL) => proxy.protocol.startsWith("socks");

/** Reads the variables as curl does. */
export function upstreamFor(scheme: "http" | "https", to: Destination, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string) => env[name] || env[name.toUpperCase()];
  const name = [`${scheme}_proxy`, "all_proxy"].find(read);
  const written = name && read(name);
  if (!written || (read("no_proxy") ?? "").split(/[\s,]+/).some((entry) => isExempt(entry, to))) return undefined;
  const url = written.includes("://") ? written : `http://${written}`;
  if (URL.canParse(url) && /^(https?|socks(4a?|5h?)?):/i.test(url)) return new URL(url);
  throw new Error(`the user's ${name.toUpperCase()} is not the URL of an http, https or socks proxy`);
}

export async function tunnelThrough(proxy: URL, destination: Destination, signal: AbortSignal): Promise<Socket> {
  if (isSocks(proxy)) return tunnelThroughSocks(proxy, destination, signal);
  const path = formatDestination(destination);
  const request = await requestThrough(proxy, { method: "CONNECT", path, headers: { host: path }, signal });
  const [answer, socket, head] = (await once(request.end(), "connect")) as [IncomingMessage, Socket, Buffer];
  if (answer.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the user's proxy answered ${answer.statusCode} ${answer.statusMessage}`);
  }
  socket.unshift(head);
  return socket;
}

export async function requestThrough(
  proxy: URL,
  options: Pick<RequestOptions, "method" | "path" | "signal"> & { headers: OutgoingHttpHeaders },
): Promise<ClientRequest> {
  const { request } = proxy.protocol === "https:" ? await import("node:https") : await import("node:http");
  const login = Buffer.from(`${unescape(proxy.username)}:${unescape(proxy.password)}`).toString("base64");
  const headers = { ...options.headers, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) };
  // Left to itself, Node would check the proxy's certificate against the Host header.
  const servername = isIP(hostOf(proxy)) ? "" : proxy.hostname;
  const settings = { ...options, headers, servername, agent: false };
  return request(proxy.origin, settings);
}

async function tunnelThroughSocks(proxy: URL, destination: Destination, signal: AbortSignal): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const address = { host: hostOf(proxy), port: Number(proxy.port || 1080) };
  const connection = addAbortSignal(signal, connect(address));
  await once(connection, "connect");
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    destination,
    existing_socket: connection,
    proxy: {
      type: proxy.protocol.startsWith("socks4") ? 4 : 5,
      ...address,
      userId: unescape(proxy.username),
      password: unescape(proxy.password),
    },
  });
  return socket;
}

const hostOf = (proxy: URL) => proxy.hostname.replace(/^\[|\]$/g, "");

function isExempt(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  if (isIP(entry.replace(/\/\d+$/, ""))) return isIP(host) !== 0 && isInRanges(host, [entry]);
  const rule = parseHost(entry.replace(/^\*?\./, ""));
  return rule !== undefined && (rule.port ?? port) === port && `.${host}`.endsWith(`.${rule.host}`);
}
