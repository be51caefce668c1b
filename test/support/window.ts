import { setTimeout as delay } from "node:timers/promises";

/** The user's terminal, played by a tmux server of its own. rimz is not told that it is tmux. */
export class Window {
  constructor(world, socket) {
    this.world = world;
    this.socket = socket;
  }

  async tmux(...args) {
    return (await this.world.run("tmux", ["-u", "-f", "/dev/null", "-S", this.socket, ...args], { reject: true }))
      .stdout;
  }

  async open({ columns = 160, rows = 44 } = {}) {
    const shell = "env -u TMUX -u TMUX_PANE TERM=xterm-256color PS1='ready> ' bash --norc --noprofile";
    await this.tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", this.world.repo, shell);
    await this.sees("ready>");
  }

  /** Types a line and presses Enter. */
  async type(line) {
    await this.tmux("send-keys", "-l", "--", line);
    await this.press("Enter");
  }

  /** Presses keys by their tmux names, such as `C-Space`. */
  async press(...keys) {
    for (const key of keys) await this.tmux("send-keys", key);
  }

  resize(columns, rows) {
    return this.tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  /** Waits for text or a pattern to show, and returns where it starts. */
  async sees(wanted, timeout = 30_000) {
    const columnIn = (line) => (wanted instanceof RegExp ? line.search(wanted) : line.indexOf(wanted));
    for (const deadline = Date.now() + timeout; ; await delay(50)) {
      const lines = (await this.screen()).split("\n");
      const row = lines.findIndex((line) => columnIn(line) >= 0);
      if (row >= 0) return { row, column: columnIn(lines[row]) };
      if (Date.now() > deadline) throw new Error(`the window never showed ${wanted}:\n${lines.join("\n").trimEnd()}`);
    }
  }

  close() {
    return this.world.run("tmux", ["-S", this.socket, "kill-server"]);
  }
}
