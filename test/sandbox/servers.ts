// Servers on the loopback that last for one test.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { onTestFinished } from "vitest";
import { splice } from "../../src/sandbox/network/sockets.ts";

export async function listening(server, wanted = 0) {
  await once(server.listen(wanted, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}` };
}

/** Answers with its name and the number of the request. */
export async function mockServer(name, port = 0) {
  const mock = { requests: 0 };
  const server = createServer((_, response) => response.end(`${name} ${++mock.requests}\n`));
  return Object.assign(mock, await listening(server, port));
}

/** A user's own proxy, which notes each request with its login and sends them all to `target`. */
export async function mockProxy(target) {
  const requests = [];
  const note = ({ method, url, headers }) =>
    requests.push(`${method} ${url} ${atob(headers["proxy-authorization"]?.slice("Basic ".length) ?? "")}`.trim());
  const server = createServer((incoming, response) => {
    note(incoming);
    request(`http://${target.host}`, (answer) => answer.pipe(response)).end();
  }).on("connect", (incoming, client) => {
    note(incoming);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(client, connect(target.port, "127.0.0.1"));
  });
  return { requests, ...(await listening(server)) };
}

export async function freePort() {
  const server = createServer();
  const { port } = await listening(server);
  await once(server.close(), "close");
  return port;
}
