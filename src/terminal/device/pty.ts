import { closeSync, constants, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import type { ConnectOpts, SocketConstructorOpts } from "node:net";
import { dirname, resolve } from "node:path";
import { ReadStream } from "node:tty";
import { noteTyping, restAfterRead } from "./pacing.ts";
import { WriteQueue } from "./write-queue.ts";

/**
 * node-pty's native half. Its JavaScript half loses output at exit, spins while a child is not reading, and can
 * give either bytes or a UTF-8 line discipline but not both.
 */
interface Binding {
  // oxfmt-ignore
  fork(
    file: string, args: string[], env: string[], cwd: string, cols: number, rows: number,
    uid: number, gid: number, utf8: boolean, helper: string, onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

const load = createRequire(import.meta.url);
const loaderPath = load.resolve("node-pty/lib/utils.js");
const native: { dir: string; module: Binding } = load(loaderPath).loadNativeModule("pty");
const SPAWN_HELPER = resolve(dirname(loaderPath), native.dir, "spawn-helper");

const PANE_ENV = { TERM: "xterm-256color", COLORTERM: "truecolor", TERM_PROGRAM: "rimz" };
/** These describe the terminal that the launch was typed in, which a pane is not. */
const OUTER_VARIABLES =
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|VTE_VERSION|TERM_PROGRAM_VERSION|TERM_SESSION_ID|LC_TERMINAL(_VERSION)?|ZELLIJ(_PANE_ID|_SESSION_NAME)?|KITTY_(WINDOW_ID|PID)|ITERM_SESSION_ID|WEZTERM_PANE|ALACRITTY_WINDOW_ID)$/;

/** What may wait for a program that is not reading: pastes, and answers to its own queries. */
const INPUT_LIMIT = 64 * 1024 * 1024;
const REPLY_LIMIT = 64 * 1024;
/** More than a kernel holds for a terminal. Output beyond it comes from a descendant that has outlived the program. */
const LAST_OUTPUT_LIMIT = 1024 * 1024;

/** Shared by all panes, since every read is parsed before the next. Small, so that no read holds up a key for long. */
const readBuffer = Buffer.allocUnsafeSlow(8 * 1024);

const openMasters = new Set<number>();
let devNull: number | undefined;

export interface PtyOptions {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string | undefined>;
  cols: number;
  rows: number;
  /** The bytes are overwritten by the next read. */
  onData: (bytes: Uint8Array) => void;
  /** Comes after the last output. A signal gives 128 plus its number. */
  onExit: (code: number) => void;
}

/** A program on a pseudo-terminal of its own. */
export class Pty {
  readonly pid: number;
  readonly #master: number;
  readonly #slave: number;
  readonly #stream: ReadStream;
  readonly #input: WriteQueue;
  readonly #onData: PtyOptions["onData"];
  #isOpen = true;

  constructor({ argv: [file = "", ...args], cwd, env, cols, rows, onData, onExit }: PtyOptions) {
    const size = [Math.max(cols, 1), Math.max(rows, 1)] as const;
    const variables = Object.entries(environmentOnTerminal(env, cwd)).map(([name, value]) => `${name}=${value}`);
    const finish = (code: number, signal: number) => {
      if (!isStarted) return;
      this.#readLastOutput();
      this.close();
      onExit(signal ? 128 + signal : code);
    };
    let isStarted = false;
    const child = native.module.fork(file, args, variables, cwd, ...size, -1, -1, true, SPAWN_HELPER, finish);
    this.#slave = holdSlave(child);
    isStarted = true;
    this.pid = child.pid;
    this.#master = child.fd;
    this.#onData = onData;
    this.#input = new WriteQueue(child.fd);
    openMasters.add(child.fd);

    const callback = (length: number) => this.#takeRead(length) === "read on";
    const options: SocketConstructorOpts & ConnectOpts = { onread: { buffer: readBuffer, callback } };
    this.#stream = new ReadStream(child.fd, options);
    this.#stream.on("error", () => this.close()).on("end", () => this.close());
    this.#stream.resume();
  }

  get queuedBytes(): number {
    return this.#input.size;
  }

  write(data: string | Uint8Array): "accepted" | "refused" {
    if (!this.#isOpen || this.#input.size + data.length > INPUT_LIMIT) return "refused";
    this.#input.push(data);
    noteTyping(this);
    return "accepted";
  }

  /** Writes an answer to a query, unless the program keeps asking and never reads. */
  reply(text: string): void {
    if (this.#isOpen && this.#input.size < REPLY_LIMIT) this.#input.push(text);
  }

  /** Resolves when all input has gone to the terminal, or never will. */
  drained(): Promise<void> {
    return this.#input.drained();
  }

  resize(cols: number, rows: number): void {
    if (this.#isOpen) native.module.resize(this.#master, Math.max(cols, 1), Math.max(rows, 1), 0, 0);
  }

  /** Hangs up. `onExit` still follows, once the program has ended. */
  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    openMasters.delete(this.#master);
    this.#input.discard();
    this.#stream.destroy();
    closeSync(this.#slave);
  }

  #takeRead(length: number): "read on" | "paused" {
    const start = performance.now();
    this.#onData(readBuffer.subarray(0, length));
    const rest = restAfterRead(this, length, start);
    const resume = () => this.#isOpen && this.#stream.resume();
    if (rest > 0) setTimeout(resume, rest);
    // After a full buffer, Node would read up to 31 more before it looked at anything else.
    else if (length === readBuffer.length) setImmediate(resume);
    else return "read on";
    return "paused";
  }

  #readLastOutput(): void {
    for (let total = 0; this.#isOpen && total < LAST_OUTPUT_LIMIT;) {
      const length = readAvailable(this.#master);
      if (length === 0) return;
      this.#onData(readBuffer.subarray(0, length));
      total += length;
    }
  }
}

/**
 * The `stdio` for any other child of a process that has panes. node-pty's masters stay open across exec, and a child
 * that inherited one would keep that pane from being hung up. Node cannot close them, so they are covered with /dev/null.
 */
export function stdioWithoutPanes<T>(stdio: readonly T[]): (T | number | "ignore")[] {
  return Array.from({ length: Math.max(stdio.length - 1, ...openMasters) + 1 }, (_, fd) => {
    return stdio[fd] ?? (openMasters.has(fd) ? (devNull ??= openSync("/dev/null", "r")) : "ignore");
  });
}

/** While this end is open too, the master never hangs up, which Node would take for the end of the output. */
function holdSlave({ fd, pty }: { fd: number; pty: string }): number {
  try {
    return openSync(pty, constants.O_RDWR | constants.O_NOCTTY);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

function readAvailable(fd: number): number {
  try {
    return readSync(fd, readBuffer);
  } catch {
    // EAGAIN, or EIO where the system has already revoked the terminal.
    return 0;
  }
}

/** What a program that is started with `env` really gets. */
function environmentOnTerminal(env: PtyOptions["env"], cwd: string): Record<string, string> {
  const kept = Object.entries(env).flatMap(([name, value]) =>
    value === undefined || OUTER_VARIABLES.test(name) ? [] : [[name, value] as const],
  );
  return { ...Object.fromEntries(kept), ...PANE_ENV, PWD: cwd };
}
