// Runs behind the firewall. Programs expect a proxy on a TCP port, and the only way out is a socket file.
const { connect, createServer } = require("node:net");
const { pipeline } = require("node:stream");

// Signals are meant for the program, which may need the network as it winds down.
for (const signal of ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"]) process.on(signal, () => {});

const server = createServer({ allowHalfOpen: true }, (client) => {
  const proxy = connect({ path: process.argv[2], allowHalfOpen: true });
  pipeline(client, proxy, () => {});
  pipeline(proxy, client, () => {});
});
server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
