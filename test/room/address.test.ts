import { expect, test } from "vitest";
import { findAgents, findPane, findPanes } from "../../src/room/model/address.ts";

const panes = ["coder#t", "term#t", "coder#u", "critic#u", "coder#app"].map((name, index) => {
  const [handle, channel] = name.split("#");
  const path = channel === "app" ? "/app" : `/app/trees/${channel}`;
  const spec = { cwd: path, agent: handle === "term" ? undefined : { kind: "claude" } };
  return { id: `p${index + 1}`, handle, channel, spec, tree: channel === "app" ? undefined : { path } };
});

const failureOf = (find) => {
  try {
    return find();
  } catch ({ code, message, hint }) {
    return `${code}: ${message}; ${hint}`;
  }
};

test.each([
  ["p4", {}, "p4"],
  ["@coder#u", { pane: "p1" }, "p3"],
  ["coder#u", {}, "p3"],
  ["@coder", { pane: "p2", cwd: "/app/trees/u" }, "p1"],
  ["@coder", { cwd: "/app/trees/u/src" }, "p3"],
  ["@coder", { cwd: "/app" }, "p5"],
  ["@critic", { pane: "p5", cwd: "/app" }, "p4"],
  ["@all", { pane: "p5", cwd: "/app/trees/t", tree: "/app/trees/t" }, "p1 p2"],
  ["@all", { pane: "p3" }, "p3 p4"],
  ["@all#t", {}, "p1 p2"],
])("%s from %o is %s", (address, caller, ids) => {
  expect(
    findPanes(panes, address, caller)
      .map(({ id }) => id)
      .join(" "),
  ).toBe(ids);
});

test.each([
  ["@coder", /^AMBIGUOUS_REF: .*@coder#t or @coder#u or @coder#app/],
  ["@all", /^AMBIGUOUS_REF/],
  ["@all#t", /^AMBIGUOUS_REF: .*2 panes/],
  ["@codr", /^NOT_FOUND: .*did you mean `@coder`/],
  ["@critic#t", /^NOT_FOUND: .*did you mean `@critic#u`/],
  ["p9", /^NOT_FOUND/],
  ["@", /^USAGE/],
  ["@coder#", /^USAGE/],
])("%s is refused", (address, failure) => {
  expect(failureOf(() => findPane(panes, address, {}))).toMatch(failure);
});

test.each([
  ["@critic", { pane: "p1" }],
  ["@critic", { cwd: "/app/trees/t/src" }],
  ["@all", { cwd: "/app/trees/empty", tree: "/app/trees/empty" }],
])("%s from %o reaches no other tree", (address, caller) => {
  expect(failureOf(() => findPanes(panes, address, caller))).toMatch(/^NOT_FOUND: .*in this tree.*name its channel/);
});

test("a channel may be written with its tree's slashes", () => {
  const login = { ...panes[0], id: "p9", channel: "feat-login" };
  expect(findPanes([...panes, login], "@coder#feat/login", {})).toEqual([login]);
});

test("a mistyped channel is corrected without offering other handles", () => {
  const long = panes.map((pane) => ({ ...pane, channel: `feature-${pane.channel}` }));
  expect(failureOf(() => findPane(long, "@term#feature-x", {}))).not.toMatch(/coder|critic/);
  expect(failureOf(() => findPane(long, "@term#feature-x", {}))).toMatch(/did you mean `@term#feature-t`/);
});

test("only agents count where an agent is needed", () => {
  expect(findAgents(panes, "@all#t", {})).toEqual([panes[0]]);
  expect(failureOf(() => findAgents(panes, "@term", {}))).toMatch(/^NO_LIVE_AGENT/);
});
