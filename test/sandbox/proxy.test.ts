// The proxy's rules. Names and interfaces are made up, and every connection goes to a server of the test's.
import { renameSync, symlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished, test as plainTest } from "vitest";
import { matches, parseDestination, parseHost } from "../../src/sandbox/network/hosts.ts";
import { createProxy } from "../../src/sandbox/network/proxy.ts";
import { chooseRoute } from "../../src/sandbox/network/route.ts";
import { splice } from "../../src/sandbox/network/sockets.ts";
import { isOwnAddress } from "../../src/sandbox/network/this-machine.ts";
import { publishTreePorts } from "../../src/sandbox/network/tree-ports.ts";
import { upstreamFor } from "../../src/sandbox/network/upstream.ts";
import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";
import { freePort, listening, mockServer } from "./servers.ts";

const INTERFACES = {
  eth0: [
    { address: "192.168.1.5", cidr: "192.168.1.5/24" },
    { address: "2001:db8::5", cidr: "2001:db8::5/64" },
  ],
  docker0: [{ address: "172.17.0.1", cidr: "172.17.0.1/16" }],
};
const NAMES = {
  "far.test": ["198.51.100.7"],
  "home.wild.test": ["127.0.0.1"],
  "mixed.test": ["192.168.1.5", "198.51.100.7"],
};
const MADE_UP = {
  async addressesOf(host) {
    if (host === "unknown.test") throw new Error("no such name");
    return NAMES[host] ?? [host];
  },
  isThisMachine: async (address) => isOwnAddress(address, INTERFACES),
};

async function routeTo(authority, { listed = [], firewall = false, proxy = undefined } = {}) {
  const policy = { firewall, listed: listed.map(parseHost) };
  const route = await chooseRoute(policy, parseDestination(authority), proxy && new URL(proxy), MADE_UP);
  return route.way === "direct" ? route.addresses.join() : route.way;
}

function untilTestEnds() {
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  return ended.signal;
}

async function curlThrough(env, surroundings) {
  const { host } = await listening(createProxy({ firewall: false, listed: [] }, env, untilTestEnds(), surroundings));
  return async (...args) =>
    (await execa("curl", ["-s", "--noproxy", "", "-x", host, ...args], { reject: false })).stdout;
}

plainTest.for([
  ["example.com", "EXAMPLE.com.:443", true],
  ["example.com", "api.example.com:443", false],
  ["example.com", "example.com.evil.test:443", false],
  ["example.com", "example.com@evil.test:443", false],
  ["*.example.com", "a.b.example.com:443", true],
  ["*.example.com", "badexample.com:443", false],
  ["example.com:8080", "example.com:443", false],
  ["example.com", "example.com:99999", false],
  ["[::1]:80", "[0:0::1]:80", true],
  ["localhost:80", "127.0.0.1:80", true],
  ["localhost:80", "127.0.0.53:80", false],
])("the rule %s against %s", ([rule, authority, verdict]) => {
  const destination = parseDestination(authority);
  expect(destination !== undefined && matches(parseHost(rule), destination)).toBe(verdict);
});

plainTest.for(
  `localhost LOCALHOST. app.localhost 127.0.0.1 127.9.9.9 127.1 2130706433 0x7f000001 0177.0.0.1 0 0.0.0.0 [::] [::1]
  [::ffff:127.0.0.1] [::ffff:7f00:1] [::127.0.0.1] 169.254.1.1 [::ffff:169.254.1.1] [fe80::1] 192.168.1.5
  [::ffff:192.168.1.5] [2001:db8:0::5] 172.17.0.2 home.wild.test`.split(/\s+/),
)("%s is this machine, and opens only when listed", async (host) => {
  expect(await routeTo(`${host}:80`)).toBe("refused");
  expect(await routeTo(`${host}:80`, { proxy: "http://proxy.test" })).toBe("refused");
  expect(await routeTo(`${host}:80`, { listed: [`${host}:81`] })).toBe("refused");
  expect(await routeTo(`${host}:80`, { listed: [`${host}:80`], proxy: "http://proxy.test" })).toMatch(/^[\da-f.:,]+$/);
});

plainTest.for([
  ["far.test:443", {}, "198.51.100.7"],
  ["192.168.1.6:22", {}, "192.168.1.6"],
  ["[2001:db8::6]:22", {}, "2001:db8::6"],
  ["mixed.test:443", {}, "198.51.100.7"],
  ["mixed.test:443", { proxy: "http://proxy.test" }, "198.51.100.7"],
  ["unknown.test:443", { proxy: "http://proxy.test" }, "upstream"],
  ["unknown.test:443", { firewall: true }, "refused"],
  ["far.test:443", { firewall: true, listed: ["far.test"], proxy: "http://proxy.test" }, "upstream"],
  ["home.wild.test:80", { firewall: true, listed: ["*.wild.test"] }, "refused"],
  ["home.wild.test:80", { listed: ["localhost:80"] }, "127.0.0.1"],
])("the route to %s with %j", async ([authority, options, route]) => {
  expect(await routeTo(authority, options)).toBe(route);
});

plainTest.for([
  [{ HTTPS_PROXY: "proxy.test:3128" }, "a.corp.test:443", "http://proxy.test:3128/"],
  [{ HTTP_PROXY: "proxy.test:3128" }, "a.corp.test:443", undefined],
  [{ all_proxy: "socks5://proxy.test" }, "a.corp.test:443", "socks5://proxy.test"],
  [{ https_proxy: "proxy.test", NO_PROXY: "other, .corp.test" }, "a.corp.test:443", undefined],
  [{ https_proxy: "proxy.test", NO_PROXY: "corp.test" }, "acorp.test:443", "http://proxy.test/"],
  [{ https_proxy: "proxy.test", no_proxy: "10.0.0.0/8,::1" }, "10.1.2.3:443", undefined],
])("with %j, the user's proxy for %s", ([env, authority, proxy]) => {
  expect(upstreamFor("https", parseDestination(authority), env)?.href).toBe(proxy);
});

plainTest("a connection goes to the address that was checked, with no second lookup", async () => {
  const server = await mockServer("checked");
  const asked = [];
  const curl = await curlThrough(
    {},
    {
      addressesOf: async (host) => (asked.push(host), ["127.0.0.1"]),
      isThisMachine: async () => false,
    },
  );

  expect(await curl(`far.test:${server.port}`)).toBe("checked 1");
  expect(await curl("--proxytunnel", `far.test:${server.port}`)).toBe("checked 2");
  expect(asked).toEqual(["far.test", "far.test"]);
});

plainTest("a server's malformed answer and a bad proxy setting are explained", async () => {
  const odd = await listening(createServer((client) => client.resume().end("HTTP/1.1 000 Odd\r\n\r\n")));
  const curl = await curlThrough({}, { ...MADE_UP, isThisMachine: async () => false });
  expect(await curl(odd.host)).toContain("rimz's proxy could not connect");

  const misled = await curlThrough({ http_proxy: "ftp://me:hunter2@proxy.test" }, MADE_UP);
  expect(await misled("far.test")).toMatch(/HTTP_PROXY is not the URL of an http, https or socks proxy$/);
});

plainTest("the user's proxy may speak SOCKS", async () => {
  const server = await mockServer("far");
  const asked = [];
  const socks = await listening(
    createServer((client) =>
      client.once("data", () => {
        client.write(Buffer.from([5, 0]));
        client.once("data", (request) => {
          asked.push(request.subarray(5, -2).toString());
          client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
          splice(client, connect(server.port, "127.0.0.1"));
        });
      }),
    ),
  );
  const curl = await curlThrough({ ALL_PROXY: `socks5h://${socks.host}` }, MADE_UP);

  expect([await curl("far.test"), await curl("--proxytunnel", "far.test")]).toEqual(["far 1", "far 2"]);
  expect(asked).toEqual(["far.test", "far.test"]);
});

test.skipIf(process.platform !== "linux")("a published port follows no link to another socket", async ({ world }) => {
  const port = await freePort();
  const [published, moved] = [join(world.home, `${port}.entry`), join(world.root, "elsewhere.sock")];
  const server = createServer((client) => client.end("reached")).listen(published);
  onTestFinished(() => void server.close());
  publishTreePorts(world.home, "entry", [port], untilTestEnds());
  const ask = async () =>
    (
      await connect(port, "127.0.0.1")
        .toArray()
        .catch(() => [])
    ).join("");
  await expect.poll(ask).toBe("reached");

  renameSync(published, moved);
  symlinkSync(moved, published);
  expect(await ask()).toBe("");
  expect((await connect(published).toArray()).join("")).toBe("reached");
});

plainTest("the addresses of an interface without a carrier are this machine's", async ({ skip }) => {
  const setUp = `ip link add name idle type veth peer name unplugged; ip link set dev idle up
    for last in 1 2; do ip address add 10.8.0.$last/24 dev idle; done`;
  const inOwnNetwork = (script, ...args) =>
    execa("unshare", ["--map-root-user", "--net", "sh", "-ec", script, ...args], { cwd: PROJECT, reject: false });
  if ((await inOwnNetwork(setUp)).failed) skip("needs ip, and a network namespace with veth");
  const ask = `import { isThisMachine } from "./src/sandbox/network/this-machine.ts";
    console.log((await Promise.all(["10.8.0.1", "10.8.0.2", "::ffff:a08:2", "10.8.0.3"].map(isThisMachine))).join())`;

  const { stdout } = await inOwnNetwork(
    `${setUp}; "$0" --import tsx --input-type module -e "$1"`,
    process.execPath,
    ask,
  );
  expect(stdout).toBe("true,true,true,false");
});
