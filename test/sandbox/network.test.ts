import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { describe, expect } from "../support/test.ts";
import { AGENT, MODES, testIn } from "./confined.ts";
import { freePort, listening, mockProxy, mockServer } from "./servers.ts";

/** Serves its name on the tree's second port, until the file `stop-NAME` appears. */
const devServer = (name, address) => `node -e '
  http.createServer((_, answer) => answer.end("${name}")).listen(+process.env.RIMZ_PORT + 1, "${address}");
  setInterval(() => fs.existsSync("stop-${name}") && process.exit(), 50)'`;

describe.each(MODES)("the firewall of %s", (mode) => {
  const test = testIn(mode);

  test("lets one server through and blocks a second, by every route", async ({ tree }) => {
    const [allowed, blocked] = await Promise.all([mockServer("allowed"), mockServer("blocked")]);
    Object.assign(tree.settings, { firewall: true, "allow-hosts": [allowed.host] });

    const output = await tree.sh(
      `curl -sf ${allowed.host}; curl -sf --noproxy "" --proxytunnel ${allowed.host}; curl -s --noproxy "" ${blocked.host}`,
    );
    expect(output.split("\n")).toEqual(["allowed 1", "allowed 2", expect.stringContaining(`blocks ${blocked.host}`)]);
    expect(blocked.requests).toBe(0);

    const routes = ['--noproxy "" --proxytunnel', '--noproxy "*"', `--noproxy "" -H "Host: ${allowed.host}"`];
    await tree.expectDenied(routes.map((flags) => `curl -f ${flags} ${blocked.host}`));
    expect(blocked.requests, "one from each control").toBe(routes.length);
  });

  test("opens an agent's API to that agent alone", async ({ tree }) => {
    const [api, gateway] = await Promise.all([mockServer("api"), mockServer("gateway")]);
    tree.settings.firewall = true;
    const script = `curl -sf ${api.host} || true; curl -sf ${gateway.host} || true`;
    const env = { CLAUDE_BASE_URL: `http://${gateway.host}/v1` };

    expect(await tree.sh(script, { agent: { ...AGENT, "api-hosts": [api.host] } }, { env })).toBe("api 1\ngateway 1");
    expect(await tree.sh(script, { agent: undefined }, { env })).toBe("");
  });
});

describe.each(MODES)("the network of %s", (mode) => {
  const test = testIn(mode);

  test("a service of this machine is out of reach by every route, until the network is shared", async ({ tree }) => {
    const server = await mockServer("private");
    const routes = ["", '--noproxy ""', '--noproxy "" --proxytunnel', '--noproxy "*"'];
    const names = ["127.0.0.1", "localhost", "0.0.0.0", "[::ffff:127.0.0.1]"];
    const requests = routes.flatMap((flags) => names.map((name) => `curl -gf ${flags} ${name}:${server.port}`));
    expect(await tree.sh(`curl -s --noproxy "" ${server.host}`)).toContain("add it to isolation.allow-hosts");
    await tree.expectDenied(requests);
    expect(server.requests, "one from each control").toBe(requests.length);

    tree.settings["host-network"] = true;
    expect(await tree.sh(`curl -sf --noproxy "*" ${server.host}`)).toContain("private");
  });

  test("an abstract socket of the host, such as X11's, is out of reach", async ({ world, tree }) => {
    const server = createServer((client) => client.end()).listen(`\0${world.root}`);
    await once(server, "listening");
    onTestFinished(() => void server.close());
    await tree.expectDenied([`node -e 'net.connect("\\0" + process.env.ROOT)'`]);
  });

  test("a listed port and a local model answer even a client that skips the proxy", async ({ tree }) => {
    const [listed, model, other] = await Promise.all(["listed", "model", "other"].map((name) => mockServer(name)));
    tree.settings["allow-hosts"] = [`localhost:${listed.port}`];
    const env = { CLAUDE_BASE_URL: `http://localhost:${model.port}/v1` };
    const script = [listed, model, other]
      .map(({ port }) => `curl -sf --noproxy "*" localhost:${port} || :; curl -sf --noproxy "" 127.0.0.1:${port} || :`)
      .join("\n");

    expect(await tree.sh(script, {}, { env })).toBe("listed 1\nlisted 2\nmodel 1\nmodel 2");
  });

  test("other hosts are reached through the user's proxy, whose password stays outside", async ({ tree }) => {
    const proxy = await mockProxy(await mockServer("far"));
    const url = `http://me:hunter2@${proxy.host}`;
    const env = { HTTPS_PROXY: url, HTTP_PROXY: url };
    const script = `curl -sf 198.51.100.7; curl -sf --proxytunnel 198.51.100.7:443
      cat /proc/*/environ 2> /dev/null | grep -ac "hunter[2]" || :`;

    expect(await tree.sh(script, {}, { env })).toBe("far 1\nfar 2\n0");
    expect(proxy.requests).toEqual(["GET http://198.51.100.7/ me:hunter2", "CONNECT 198.51.100.7:443 me:hunter2"]);

    tree.settings["host-network"] = true;
    expect(await tree.sh('echo "$HTTPS_PROXY"', {}, { env })).toBe(url);
  });

  test("a server on the tree's port answers the host and the tree's other programs", async ({ world, tree }) => {
    const port = await freePort();
    const env = { RIMZ_PORT: String(port - 1) };
    const fromHost = async () => (await world.run("curl", ["-s", `localhost:${port}`])).stdout;
    const first = await tree.start(`${devServer("first", "127.0.0.1")}; await 'test -e leave'`, {}, { env });
    await expect.poll(fromHost).toBe("first");

    const second = await tree.start(
      `await 'curl -sf localhost:${port}'; curl -s localhost:${port}; touch stop-first
      await '! grep -qi ":${port.toString(16)} 0*:0000 0A" /proc/net/tcp*'; ${devServer("second", "0.0.0.0")}`,
      {},
      { env },
    );
    await expect.poll(fromHost).toBe("second");
    await tree.outside("touch stop-second leave");

    expect((await second.ended).stdout).toBe("first");
    await first.ended;
    expect((await mockServer("host", port)).port, "the port is free again").toBe(port);
  });

  test("a server on another port does not answer the host", async ({ world, tree }) => {
    const port = await freePort();
    const script = `(RIMZ_PORT=${port - 1}; ${devServer("stray", "0.0.0.0")}) &
      await 'curl -sf localhost:${port}'; touch serving; wait`;
    const { ended } = await tree.start(script, {}, { env: { RIMZ_PORT: String(port - 10) } });
    await expect.poll(() => world.exists(join(tree.paths.path, "serving"))).toBe(true);

    expect((await world.run("curl", ["-s", `localhost:${port}`])).exitCode).toBe(7);
    await tree.outside("touch stop-stray");
    expect((await ended).exitCode).toBe(0);
  });

  test("the network comes back after its bridge is killed", async ({ tree }) => {
    const listed = await mockServer("listed");
    tree.settings["allow-hosts"] = [listed.host];
    const script = `for round in 1 2; do
      bridge=$(grep -l rimz-network /proc/[0-9]*/comm | cut -d / -f 3); kill -9 "$bridge"; await "! test -e /proc/$bridge"
      await 'curl -sf --noproxy "" ${listed.host}'; done`;
    await tree.sh(script);
    expect(listed.requests).toBe(2);
  });
});

testIn("docker")("a running container is not entered under another network setting", async ({ world, tree }) => {
  tree.settings["host-network"] = true;
  const { ended } = await tree.start("touch running; await 'test -e leave'");
  await expect.poll(() => world.exists(world.tree("t", "running"))).toBe(true);
  expect(await tree.sh("echo entered")).toBe("entered");

  tree.settings["host-network"] = false;
  expect((await tree.run("true")).stderr).toContain("running with another network");
  await tree.outside("touch leave");
  await ended;
  expect(await tree.sh("echo entered")).toBe("entered");
});

testIn("sandbox")(
  "a headless launch ends with its agent, though a connection is still being made",
  async ({ world }) => {
    const silent = await listening(
      createServer((client) => client.on("data", (request) => world.write(world.tree("t", "asked"), request))),
    );
    world.program("claude", "#!/bin/sh\ncurl -s https://198.51.100.7 & until [ -e asked ]; do sleep 0.05; done\n");
    const launch = ["agents", "claude", "go", "-p", "-w", "t", "--isolation", "sandbox"];

    expect((await world.run("rimz", launch, { env: { HTTPS_PROXY: silent.host } })).exitCode).toBe(0);
    expect(world.read(world.tree("t", "asked"))).toContain("CONNECT 198.51.100.7:443");
  },
);
