import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { requireFitting } from "../../base/child/program.ts";
import { requireUnmoved } from "../../base/paths.ts";
import { endProcessTree, sendSignal } from "../../base/processes.ts";
import { printable } from "../../base/text.ts";
import type { Rect } from "../../layout/tile.ts";
import { Pty } from "../../terminal/device/pty.ts";
import { Emulator, type EmulatorEvent } from "../../terminal/emulator.ts";
import { encodeInput } from "../../terminal/input/encoder.ts";
import type { InputEvent } from "../../terminal/input/events.ts";
import { PANE_TAG, ROOM_TAG, withLoginOf } from "../environment.ts";
import { AgentInput } from "../input/agent-input.ts";
import { showsDialog } from "../input/dialog.ts";
import type { Hold } from "../input/holds.ts";
import type { PaneSpec, Status, TreeSpec } from "../protocol.ts";
import { addressOf } from "./address.ts";
import { Startup } from "./startup.ts";
import { reportedStatus, StatusTracker } from "./status.ts";

export interface PaneOrigin {
  spec: PaneSpec;
  channel: string;
  tree: TreeSpec | undefined;
  /** Which member of its launch this is; undefined for a pane that the user split off. */
  member: string | undefined;
}

export interface TerminalColors {
  foreground?: string;
  background?: string;
}

interface PaneEvents {
  /** A program has started in the pane. */
  spawn: [];
  /** The program is being replaced; `spawn` follows unless the pane closes first. */
  restart: [];
  output: [];
  /** Anything that a waiter or a queued message may be waiting for. */
  change: [];
  signal: [EmulatorEvent];
  /** The program ended without being asked to. */
  exit: [exitCode: number];
}

/** An Enter that follows other text sooner than this is taken, by Codex for one, as part of a paste. */
export const ENTER_PAUSE_MS = 200;
/** Long enough for a program to have suspended itself after Ctrl-Z. */
const SUSPEND_MS = 500;

let panesMade = 0;

/** A place in a tab with a terminal in it, and the program that runs there now. */
export class Pane extends EventEmitter<PaneEvents> {
  readonly id = `p${++panesMade}`;
  readonly handle: string;
  readonly channel: string;
  readonly spec: PaneSpec;
  readonly tree: TreeSpec | undefined;
  readonly member: string | undefined;
  readonly emulator: Emulator;
  rect: Rect = { x: 0, y: 0, width: 0, height: 0 };
  /** The highest in a tab has the focus. */
  focusRank: number;
  /** Counts the reads of output, to tell cheaply whether there was any. */
  reads = 0;
  startedAt = 0;
  closed = false;
  pty: Pty | undefined;
  /** Present exactly while an agent is running here. */
  agent: StatusTracker | undefined;
  /** Likewise. */
  agentInput: AgentInput | undefined;
  /** What keeps the next message from an agent that is free. */
  hold: Hold | undefined;
  /** The `Viewer` that typed here last, unless a script has since, and whether it ended with Enter. */
  typist: { viewer: object; hasEntered: boolean; at: number } | undefined;
  #reported: Status | undefined;
  #restarting: Promise<void> | undefined;
  readonly #roomEnv: Record<string, string>;

  constructor(
    handle: string,
    { spec, channel, tree, member }: PaneOrigin,
    room: { root: string; tag: string; scrollback: number; colors: TerminalColors },
  ) {
    super();
    this.setMaxListeners(0);
    this.handle = handle;
    this.channel = channel;
    this.spec = spec;
    this.tree = tree;
    this.member = member;
    this.focusRank = spec.focusRank ?? 0;
    this.emulator = new Emulator({
      cols: 80,
      rows: 24,
      scrollback: room.scrollback,
      onEvent: (event) => this.#onSignal(event),
    });
    this.emulator.setColors(room.colors);
    this.#roomEnv = {
      RIMZ_ROOM: room.root,
      RIMZ_CHANNEL: channel,
      RIMZ_HANDLE: handle,
      RIMZ_PANE: this.id,
      [ROOM_TAG]: room.tag,
      [PANE_TAG]: `${room.tag}-${this.id}`,
    };
  }

  get address(): string {
    return addressOf(this);
  }

  /** A shell where this pane works, for this client's user. One that is confined gets nothing of the client's. */
  shellSpec(viewer: { env: Record<string, string> } | undefined): PaneSpec {
    const { cwd, confined, shell = [this.spec.env.SHELL || "/bin/sh"] } = this.spec;
    const env = viewer && !confined ? withLoginOf(viewer.env, this.spec.env) : this.spec.env;
    return { handle: "term", member: null, argv: shell, shell, cwd, env, confined };
  }

  get status(): Status {
    if (this.closed) return "exited";
    if (this.#restarting) return "working";
    if (this.hold?.blocks) return "blocked";
    return this.agent?.status ?? (this.spec.agent ? "exited" : (this.#reported ?? "running"));
  }

  get reason(): string | null {
    return (this.agent?.status === "blocked" ? undefined : this.hold?.reason) ?? this.agent?.reason ?? null;
  }

  holdMessages(hold: Hold | undefined): void {
    if (hold === this.hold) return;
    this.hold = hold;
    this.emit("change");
  }

  start(argv = this.spec.argv): void {
    this.#spawn({ ...this.spec, argv });
  }

  /** Shows `line`, then runs a shell where the agent was. */
  leaveShell(shell: PaneSpec, line: string | undefined): void {
    this.#forgetAgent();
    this.emulator.resetModes();
    if (this.emulator.cursor.x > 0) this.emulator.write("\r\n");
    if (line) this.emulator.write(`${printable(line)}\r\n`);
    this.#spawn(shell);
    this.#noteOutput();
  }

  restart(argv = this.spec.restartArgv ?? this.spec.argv): Promise<void> {
    if (this.#restarting) return this.#restarting;
    requireUnmoved(argv);
    requireFitting({ argv, env: this.spec.env });
    this.emit("restart");
    this.#restarting = this.#endProgram("everything").then(() => {
      if (this.closed) return;
      this.emulator.resetModes();
      // The old agent's last screen goes up into the scrollback, so that it is not taken for the new one's.
      this.emulator.write(`${"\n".repeat(this.emulator.rows)}\x1b[2J\x1b[H`);
      this.#restarting = undefined;
      this.start(argv);
    });
    this.emit("change");
    return this.#restarting;
  }

  /** Returns once its processes are gone. `session` spares daemons, which left on purpose. */
  async close(reach: "everything" | "session"): Promise<void> {
    this.closed = true;
    const ended = this.#endProgram(reach);
    this.emit("change");
    await Promise.all([ended, this.#restarting]);
    this.emulator.dispose();
  }

  place(rect: Rect): void {
    this.rect = rect;
    const [cols, rows] = [Math.max(2, rect.width), Math.max(1, rect.height)];
    if (cols === this.emulator.cols && rows === this.emulator.rows) return;
    this.emulator.resize(cols, rows);
    this.agent?.noteInput();
    this.pty?.resize(cols, rows);
  }

  /** Passes on what the user did, in the encoding that the program asked for. */
  input(event: InputEvent): "accepted" | "refused" {
    const encoded = encodeInput(event, this.emulator.modes);
    if (encoded.length === 0) return "accepted";
    this.agentInput?.note(event);
    if (event.type === "key" && event.name === "ctrl+z") setTimeout(() => this.#wake(), SUSPEND_MS);
    return this.write(encoded);
  }

  /** Types raw text on a user's behalf. */
  type(text: string): "accepted" | "refused" {
    this.typist = undefined;
    this.agentInput?.noteText(text);
    return this.write(text);
  }

  /** Waits until an Enter would be read as a key of its own. */
  async pauseForEnter(): Promise<void> {
    await this.pty?.drained();
    await delay(ENTER_PAUSE_MS);
  }

  write(data: string | Uint8Array): "accepted" | "refused" {
    this.agent?.noteInput();
    return this.pty?.write(data) ?? "refused";
  }

  isBlank(): boolean {
    return this.emulator.capture().trim() === "";
  }

  showsDialog(): boolean {
    const { emulator } = this;
    const lines = Array.from({ length: emulator.rows }, (_, row) => emulator.line(emulator.screenLine + row).text);
    return showsDialog({ lines, cursorRow: emulator.cursor.y });
  }

  #spawn({ argv, cwd, env, agent }: PaneSpec): void {
    requireUnmoved(argv);
    requireFitting({ argv, env });
    const pty: Pty = new Pty({
      argv,
      cwd,
      env: { ...env, ...this.#roomEnv },
      cols: this.emulator.cols,
      rows: this.emulator.rows,
      onData: (bytes) => {
        if (this.pty !== pty) return;
        this.emulator.write(bytes);
        this.#noteOutput();
      },
      onExit: (exitCode) => {
        if (this.pty !== pty) return;
        this.emit("exit", exitCode);
      },
    });
    this.pty = pty;
    this.startedAt = performance.now();
    if (agent) {
      const startup = new Startup(pty.pid, agent.slowStart ?? false);
      const input = (this.agentInput = new AgentInput(this.emulator, agent.echoes ?? true));
      this.agent = new StatusTracker(this, startup, () => {
        input.look();
        this.emit("change");
      });
    }
    this.emit("spawn");
    this.emit("change");
  }

  async #endProgram(reach: "everything" | "session"): Promise<void> {
    const { pty } = this;
    this.pty = undefined;
    this.#forgetAgent();
    if (!pty) return;
    // The family is listed before the hang-up, while children can still be found through their parents.
    const ended = endProcessTree(
      pty.pid,
      reach === "everything" ? { tag: `${PANE_TAG}=${this.#roomEnv[PANE_TAG]}` } : {},
    );
    pty.close();
    await ended;
  }

  /** A pane's own program has no shell above it in which to type `fg`. A shell's jobs are in other groups, and sleep on. */
  #wake(): void {
    if (this.pty) sendSignal(-this.pty.pid, "SIGCONT");
  }

  #forgetAgent(): void {
    this.agent?.dispose();
    this.agent = this.agentInput = this.hold = undefined;
  }

  #noteOutput(): void {
    this.reads++;
    this.agent?.noteOutput();
    this.emit("output");
  }

  #onSignal(event: EmulatorEvent): void {
    if (event.type === "reply") this.pty?.reply(event.text);
    else if (event.type === "redraw") this.emit("output");
    else if (event.type !== "status") this.emit("signal", event);
    else if (this.agent) this.agent.report(event.status);
    else {
      this.#reported = event.status && reportedStatus(event.status);
      this.emit("change");
    }
  }
}
