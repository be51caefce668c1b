import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, test as plainTest } from "vitest";
import { isAllowed } from "../../src/sandbox/firewall.ts";
import { describe, expect } from "../support/test.ts";
import { AGENT, MODES, testIn } from "./confined.ts";

async function mockServer(name) {
  const mock = { requests: 0 };
  const server = createServer((_, response) => response.end(`${name} ${++mock.requests}\n`)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return Object.assign(mock, { host: `127.0.0.1:${server.address().port}` });
}

describe.each(MODES)("the firewall of %s", (mode) => {
  const test = testIn(mode);

  test("lets one server through and blocks a second, by every route", async ({ tree }) => {
    const [allowed, blocked] = await Promise.all([mockServer("allowed"), mockServer("blocked")]);
    Object.assign(tree.settings, { firewall: true, "allow-hosts": [allowed.host] });

    const output = await tree.sh(
      `curl -sf ${allowed.host}; curl -sf --proxytunnel ${allowed.host}; curl -s ${blocked.host}`,
    );
    expect(output.split("\n")).toEqual(["allowed 1", "allowed 2", expect.stringContaining(`blocks ${blocked.host}`)]);
    expect(blocked.requests).toBe(0);

    const routes = ["--proxytunnel", '--noproxy "*"', `-H "Host: ${allowed.host}"`];
    await tree.expectDenied(routes.map((flags) => `curl -f ${flags} ${blocked.host}`));
    expect(blocked.requests, "one from each control").toBe(routes.length);
  });

  test("opens an agent's API to that agent alone", async ({ tree }) => {
    const [api, gateway] = await Promise.all([mockServer("api"), mockServer("gateway")]);
    tree.settings.firewall = true;
    const script = `curl -sf ${api.host} || true; curl -sf ${gateway.host} || true`;
    const env = { CLAUDE_BASE_URL: `http://${gateway.host}/v1` };

    expect(await tree.sh(script, { agent: { ...AGENT, apiHosts: [api.host] } }, { env })).toBe("api 1\ngateway 1");
    expect(await tree.sh(script, { agent: undefined }, { env })).toBe("");
  });

  test("is not there when it is off", async ({ tree }) => {
    const server = await mockServer("open");
    expect(await tree.sh(`curl -sf ${server.host}`)).toBe("open 1");
  });
});

plainTest.for([
  ["example.com", "EXAMPLE.com.:443", true],
  ["example.com", "api.example.com:443", false],
  ["example.com", "example.com.evil.test:443", false],
  ["example.com", "example.com@evil.test:443", false],
  ["*.example.com", "a.b.example.com:443", true],
  ["*.example.com", "badexample.com:443", false],
  ["example.com:8080", "example.com:443", false],
  ["example.com", "example.com:99999", false],
  ["[::1]:80", "[::1]:80", true],
])("the rule %s against %s", ([rule, authority, verdict]) => {
  expect(isAllowed([rule], authority)).toBe(verdict);
});
