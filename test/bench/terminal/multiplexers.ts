// The contestants, each started the same way: a client on a 200 by 50 terminal that reads as fast as it can.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { processTable } from "../../../src/base/process-table/index.ts";
import { Pty } from "../../../src/terminal/device/pty.ts";
import { World } from "../../support/world.ts";

/** Each sets up `tabs`, lists of program names, and returns the client's command. The first program has the focus. */
export const MULTIPLEXERS = {
  async rimz(world, tabs) {
    for (const [index, programs] of tabs.entries()) {
      const [first, ...rest] = programs.map((program, place) => `${program}:p${index}-${place}`);
      await world.sh(`rimz agents '${rest.length > 0 ? `${first},${rest.join("+")}` : first}' --detach`);
    }
    return ["rimz", "attach"];
  },

  async tmux(world, tabs, historyRows = 10_000) {
    world.write(
      "tmux.conf",
      `set -g history-limit ${historyRows}\nset -g default-terminal tmux-256color\nset -g main-pane-width 100\n`,
    );
    const tmux = ["tmux", "-u", "-T", "RGB", "-f", join(world.root, "tmux.conf"), "-S", join(world.root, "tmux")];
    const commands = tabs.flatMap(([first, ...rest], index) => [
      `${index === 0 ? "new-session -d -x 200 -y 50" : "new-window -d"} ${first}`,
      ...rest.flatMap((program) => [`split-window -d ${program}`, "select-layout main-vertical"]),
    ]);
    await world.sh(commands.map((command) => `${tmux.join(" ")} ${command}`).join("\n"));
    return [...tmux, "attach"];
  },

  async zellij(world, tabs) {
    const pane = (program: string) => `pane command="${program}"\n`;
    const tab = ([first, ...rest]: string[]) =>
      `tab {\npane split_direction="vertical" {\n${pane(first)}${rest.length > 0 ? `pane {\n${rest.map(pane).join("")}}\n` : ""}}\n}\n`;
    world.write("layout.kdl", `layout {\n${tabs.map(tab).join("")}}\n`);
    world.write("zellij.kdl", "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n");
    Object.assign(world.env, { ZELLIJ_SOCKET_DIR: join(world.root, "sockets"), TMPDIR: world.root });
    return ["zellij", "--config", join(world.root, "zellij.kdl"), "--layout", join(world.root, "layout.kdl")];
  },
};

const PATIENCE_MS = 300_000;

export class Session {
  bytesDrawn = 0;
  #onOutput = (_bytes) => {};

  /** `programs` are shell scripts by name. The session is ready once one of them has printed `readySign`. */
  static async open(name, { programs, tabs, historyRows, readySign }) {
    const world = await World.create();
    for (const [program, script] of Object.entries<string>(programs)) world.program(program, `#!/bin/sh\n${script}\n`);
    const session = new Session(world, await MULTIPLEXERS[name](world, tabs, historyRows));
    await session.shows(readySign);
    return session;
  }

  constructor(world, argv) {
    this.world = world;
    const onData = (bytes) => {
      this.bytesDrawn += bytes.length;
      this.#onOutput(bytes);
    };
    this.pty = new Pty({ argv, cwd: world.repo, env: world.env, cols: 200, rows: 50, onData, onExit() {} });
  }

  /** Waits for one character to be drawn. A longer text could be cut up by a multiplexer's diffing. */
  shows(character) {
    return new Promise((resolve, reject) => {
      const timeout = setTimeout(() => reject(new Error(`${character} was never drawn`)), PATIENCE_MS);
      let seen = Buffer.alloc(0);
      this.#onOutput = (bytes) => {
        seen = Buffer.concat([seen.subarray(-3), bytes]);
        if (!seen.includes(character)) return;
        this.#onOutput = () => {};
        clearTimeout(timeout);
        resolve();
      };
    });
  }

  /** The milliseconds from typing `keys` to seeing `character`. */
  async time(keys, character) {
    const shown = this.shows(character);
    const start = performance.now();
    this.pty.write(keys);
    await shown;
    return performance.now() - start;
  }

  /** Resident memory of the server and the client together, in MB. */
  memory() {
    return this.#sum("status", (status) => Number(/VmRSS:\s*(\d+)/.exec(status)[1]) / 1000);
  }

  /** CPU time of the server and the client together, in milliseconds, to the nearest tick of ten. */
  cpuTime() {
    return this.#sum("stat", (stat) => {
      const [user, system] = stat.split(") ")[1].split(" ").slice(11, 13);
      return (Number(user) + Number(system)) * 10;
    });
  }

  close() {
    this.pty.close();
    return this.world.dispose();
  }

  #sum(file, valueOf) {
    const read = (pid, name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
    // From version 24 on, Node goes by the name of its first thread.
    return processTable
      .withVariable(`ROOT=${this.world.root}`)
      .filter((pid) => /^(node|MainThread|rimz|tmux|zellij)/.test(read(pid, "comm")))
      .reduce((total, pid) => total + valueOf(read(pid, file)), 0);
  }
}
