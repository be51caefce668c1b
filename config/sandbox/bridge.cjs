// The inside half of a confined program's network: bridge.cjs PROXY_PORT
// Programs expect TCP ports, and only socket files cross the boundary, so this joins the two on the loopback.
const { existsSync, readdirSync, readFileSync, rmSync } = require("node:fs");
const { connect, createServer } = require("node:net");
const { pipeline } = require("node:stream");

const ENTRY = process.env.RIMZ_ENTRY;
const ENTRY_ID = ENTRY.split("/").at(-1);
const PROXY = `${ENTRY}/proxy.sock`;
/** Shared by the tree's programs and the host. The socket PORT.ENTRY leads to that entry's server on that port. */
const PORTS = "/rimz/ports";
const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];
const WATCH_INTERVAL_MS = 100;
const TABLE_LIFETIME_MS = 2000;

const { treePorts, hostPorts, mirror } = JSON.parse(readFileSync(`${ENTRY}/network.json`, "utf8"));
const proxyPort = Number(process.argv[2]);

// Signals are meant for the program, which may need the network as it winds down.
for (const signal of ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"]) process.on(signal, () => {});
process.title = "rimz-network";

function relayTo(destination) {
  return createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const server = connect({ ...destination(), allowHalfOpen: true, noDelay: true });
    pipeline(client, server, () => {});
    pipeline(server, client, () => {});
  });
}

const relays = new Map();

/** Opens or closes one relay. If its place is taken, the next call tries again. */
function keep(place, isWanted, destination) {
  const key = JSON.stringify(place);
  if (isWanted === relays.has(key)) return;
  relays.get(key)?.close();
  if (relays.delete(key)) return;
  if (place.path) rmSync(place.path, { force: true });
  const relay = relayTo(destination).on("error", () => relay.listening || relays.delete(key));
  relays.set(key, relay.listen(place));
}

const holds = (port) => LOOPBACK.some(({ address }) => relays.has(JSON.stringify({ host: address, port })));

function keepOnLoopback(port, isWanted, path) {
  for (const { address } of LOOPBACK) keep({ host: address, port }, isWanted, () => ({ path: path() }));
}

const readTable = (name) => (existsSync(`/proc/net/${name}`) ? readFileSync(`/proc/net/${name}`, "utf8") : "");
let table = { counts: "", readAt: 0, ports: [] };

/** The kernel takes milliseconds to list sockets and microseconds to count them, so the count says when to look. */
function listeningPorts() {
  const counts = String((readTable("sockstat") + readTable("sockstat6")).match(/TCP6?: inuse \d+/g));
  if (counts !== table.counts || performance.now() - table.readAt > TABLE_LIFETIME_MS) {
    const listeners = (readTable("tcp") + readTable("tcp6")).matchAll(/:([\dA-F]{4}) 0+:0000 0A /g);
    table = { counts, readAt: performance.now(), ports: [...listeners].map(([, port]) => parseInt(port, 16)) };
  }
  return table.ports;
}

/** The socket of the other program that serves each port, if one does. */
const servedElsewhere = new Map();

function followTreePort(port, isListening, sockets) {
  const own = `${port}.${ENTRY_ID}`;
  const isServedHere = isListening && !holds(port);
  const lookup = (_host, _options, answer) => process.nextTick(answer, null, LOOPBACK);
  keep({ path: `${PORTS}/${own}` }, isServedHere, () => ({ host: "localhost", port, lookup, autoSelectFamily: true }));

  const other = sockets.find((name) => name.startsWith(`${port}.`) && name !== own);
  const wasHeld = holds(port);
  servedElsewhere.set(port, other);
  keepOnLoopback(port, mirror && !isServedHere && other !== undefined, () => `${PORTS}/${servedElsewhere.get(port)}`);
  // The table still lists the relay, which must not pass for a server.
  if (wasHeld && !holds(port)) table.counts = "";
}

function follow() {
  if (!existsSync(PROXY)) process.exit();
  for (const port of hostPorts) keepOnLoopback(port, true, () => `${ENTRY}/${port}.sock`);
  if (treePorts.length === 0) return;
  try {
    const sockets = readdirSync(PORTS);
    const listening = listeningPorts();
    for (const port of treePorts) followTreePort(port, listening.includes(port), sockets);
  } catch {
    // A program has spoilt the ports folder. The proxy must outlive that.
  }
}

const trial = connect(PROXY, () => {
  trial.destroy();
  // An earlier bridge of this entry may have been killed.
  for (const port of treePorts) rmSync(`${PORTS}/${port}.${ENTRY_ID}`, { force: true });
  follow();
  setInterval(follow, WATCH_INTERVAL_MS);
  const proxy = relayTo(() => ({ path: PROXY }));
  proxy.listen(proxyPort, "127.0.0.1", () => process.stdout.write(`${proxy.address().port}\n`));
});
trial.on("error", ({ code }) => process.stdout.write(`the host's socket does not answer in here (${code})\n`));
