import { once } from "node:events";
import { createConnection } from "node:net";
import { expect } from "vitest";
import { findProgram } from "../../src/base/files.ts";
import { RoomClient } from "../../src/room/rpc/connection.ts";
import { Emulator } from "../../src/terminal/emulator.ts";

export const PREFIX = "\0";

/** A bash function with which a stand-in reports its status. */
export const REPORT = `report() { printf '\\033]7501;state=%s\\033\\\\' "$1"; }\n`;

/** A stand-in that writes every byte it is sent to $ROOT/got, after switching on `modes`. */
export const recorder = (modes = "") => `stty raw -echo; printf '${modes}recording'; exec cat > "$ROOT/got"`;

/** A stand-in that fills its screen with noise until $ROOT/stop exists. */
export const FLOODER = `until [ -e "$ROOT/stop" ]; do head -c 6000 /dev/urandom | base64; sleep 0.01; done; clear; echo the-end; exec cat`;

/** From now on every write of the room's server to a file fails, as on a full disk. Returns what ends that. */
export async function failWrites(world, { pid }) {
  if (!findProgram("prlimit")) world.skip("needs prlimit");
  await world.sh(`prlimit --pid ${pid} --fsize=0:unlimited`);
  return () => world.sh(`prlimit --pid ${pid} --fsize=unlimited`);
}

export async function launch(world, ...args) {
  const { exitCode, stderr } = await world.rimz("agents", ...args, "--detach");
  if (exitCode !== 0) throw new Error(stderr);
  return dial(world);
}

/** A connection to the world's running room, with shorthands for what tests ask most. */
export async function dial(world) {
  const status = await world.json("server", "status");
  const socket = createConnection(status.socket);
  await once(socket, "connect");
  const room = new RoomClient(socket, status);
  return Object.assign(room, {
    socket,
    pid: status.pid,
    panes: async () => (await room.request("pane.list", {})).panes,
    pane: async (address) => (await room.request("pane.resolve", { address })).panes[0],
    capture: async (address) => (await room.request("pane.capture", { address, scrollback: true })).text,
    shows: (address, text) => expect.poll(() => room.capture(address)).toContain(text),
    becomes: (address, status) => expect.poll(async () => (await room.pane(address)).status).toBe(status),
    send: (address, text) => room.request("pane.send", { address, text, enter: true }),
  });
}

/** An attached client whose terminal is an emulator, so that a test can read both its screen and its bytes. */
export async function attach(world, { columns = 140, rows = 40, env, ...options } = {}) {
  const room = await dial(world);
  const emulator = new Emulator({ cols: columns, rows });
  const type = (text) => room.notify("input", { bytes: Buffer.from(text).toString("latin1") });
  const mouse = (code, { x, y }, final = "M") => type(`\x1b[<${code};${x + 1};${y + 1}${final}`);
  const client = Object.assign(room, {
    output: "",
    emulator,
    type,
    mouse,
    command: (key) => type(PREFIX + key),
    screen: () =>
      Array.from({ length: emulator.rows }, (_, y) => emulator.line(emulator.screenLine + y).text).join("\n"),
    focused: async () => (await room.panes()).find(({ focused }) => focused).handle,
    click(at) {
      mouse(0, at);
      mouse(0, at, "m");
    },
    drag(from, to) {
      mouse(0, from);
      mouse(32, to);
      mouse(0, to, "m");
    },
    resize(columns, rows) {
      emulator.resize(columns, rows);
      room.notify("resize", { columns, rows });
    },
    async sees(text) {
      await expect.poll(client.screen).toContain(text);
      const lines = client.screen().split("\n");
      const y = lines.findIndex((line) => line.includes(text));
      return { x: lines[y].indexOf(text), y };
    },
  });
  room.on("output", ({ text }) => {
    client.output += text;
    emulator.write(text);
  });
  await room.request("attach", { size: { columns, rows }, env: { TERM: "xterm-256color", ...env }, ...options });
  return client;
}

export const clipboardOf = (text) => `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`;
