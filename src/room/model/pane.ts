import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { requireFitting } from "../../base/child/program.ts";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { requireUnmoved } from "../../base/paths.ts";
import { endProcessTree, sendSignal } from "../../base/processes.ts";
import { printable } from "../../base/text.ts";
import type { Rect } from "../../layout/tile.ts";
import { Pty } from "../../terminal/device/pty.ts";
import { Emulator, type EmulatorEvent } from "../../terminal/emulator.ts";
import { encodeInput } from "../../terminal/input/encoder.ts";
import type { InputEvent } from "../../terminal/input/events.ts";
import { readMarker } from "../../worktree/tree/marker.ts";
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
  /** The pane is dead, and what its program left running has ended. */
  emptied: [];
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
  channel: string;
  /** The running program's RIMZ_CHANNEL, which a rename cannot change. */
  channelAtStart: string;
  spec: PaneSpec;
  tree: TreeSpec | undefined;
  readonly member: string | undefined;
  readonly emulator: Emulator;
  rect: Rect = { x: 0, y: 0, width: 0, height: 0 };
  /** The highest in a tab has the focus. */
  focusRank: number;
  /** Counts the reads of output, to tell cheaply whether there was any. */
  reads = 0;
  startedAt = 0;
  /** The first line that the present run of a command wrote on. */
  firstLineOfRun = 0;
  /** As from `Date.now()`. */
  statusSince = Date.now();
  closed = false;
  /** Set while the pane is dead: its command has ended, and it stays to show the output. */
  exitCode: number | undefined;
  /** Whether the last thing typed, Enter aside, was Ctrl-C, after which many servers exit with 0. */
  wasInterrupted = false;
  pty: Pty | undefined;
  /** Present exactly while an agent is running here. */
  agent: StatusTracker | undefined;
  /** Likewise. */
  agentInput: AgentInput | undefined;
  /** What keeps the next message from an agent that is free. */
  hold: Hold | undefined;
  /** The `Viewer` that typed here last, unless a script has since, and whether it ended with Enter. */
  typist: { viewer: object; hasEntered: boolean; at: number } | undefined;
  /** The arguments that hold an agent's prompt, until it is known to have begun a turn. */
  unheardPrompt: string[];
  #reported: Status | undefined;
  #restarting: Promise<void> | undefined;
  #emptying: Promise<void> | undefined;
  readonly #roomEnv: Record<string, string>;

  constructor(
    handle: string,
    { spec, channel, tree, member }: PaneOrigin,
    room: { root: string; tag: string; scrollback: number; colors: TerminalColors },
  ) {
    super();
    this.setMaxListeners(0);
    this.handle = handle;
    this.channel = this.channelAtStart = channel;
    this.spec = spec;
    this.tree = tree;
    this.member = member;
    this.unheardPrompt = spec.agent?.promptArgs ?? [];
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

  get isDead(): boolean {
    return this.exitCode !== undefined;
  }

  get status(): Status {
    if (this.closed || this.isDead) return "exited";
    if (this.#restarting) return this.spec.agent ? "working" : "running";
    if (this.hold?.blocks) return "blocked";
    return this.agent?.status ?? (this.spec.agent ? "exited" : (this.#reported ?? "running"));
  }

  get reason(): string | null {
    if (this.isDead) return this.wasInterrupted ? "interrupted" : `code ${this.exitCode}`;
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
    this.#writeAfterProgram(line);
    this.#spawn(shell);
  }

  /** Keeps the output of a command that has ended. */
  remain(exitCode: number): void {
    this.exitCode = exitCode;
    this.#emptying = this.#endProgram("session").then(() => {
      if (this.isDead) this.emit("emptied");
    });
    const ending = this.wasInterrupted ? "interrupted" : `exited with ${exitCode}`;
    this.#writeAfterProgram(`rimz: ${ending}; Enter runs it again`);
    this.emit("change");
  }

  restart(argv = this.spec.restartArgv ?? this.spec.argv): Promise<void> {
    if (this.#restarting) return this.#restarting;
    requireUnmoved(argv);
    requireFitting({ argv, env: this.spec.env });
    this.requireOwnFolder();
    this.exitCode = this.#reported = undefined;
    this.#restarting = Promise.all([this.#emptying, this.#endProgram("everything")]).then(() => {
      if (this.closed) return;
      this.emulator.resetModes();
      // The old program's last screen goes up into the scrollback, so that it is not taken for the new one's.
      this.emulator.write(`${"\n".repeat(this.emulator.rows)}\x1b[2J\x1b[H`);
      if (!this.spec.agent) this.firstLineOfRun = this.emulator.screenLine;
      this.#restarting = undefined;
      this.start(argv);
    });
    this.emit("restart");
    this.emit("change");
    return this.#restarting;
  }

  /** A dead pane holds no tree, so another, perhaps a stranger's, may stand at its path by now. */
  requireOwnFolder(): void {
    const { tree, spec } = this;
    if (entryAt(spec.cwd) && (!tree?.id || readMarker(tree.adminDir)?.id === tree.id)) return;
    throw new RimzError(
      "NOT_FOUND",
      `nothing can run for ${this.address}: ${tree ? `tree ${tree.name}` : spec.cwd} has been removed`,
      `close it with \`rimz pane close ${this.id}\``,
    );
  }

  /** Returns once its processes are gone. `session` spares daemons, which left on purpose. */
  async close(reach: "everything" | "session"): Promise<void> {
    this.closed = true;
    const ended = this.#endProgram(reach);
    this.emit("change");
    await Promise.all([ended, this.#restarting, this.#emptying]);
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
    if (event.type === "key" && event.name !== "enter") this.wasInterrupted = event.name === "ctrl+c";
    if (event.type === "key" && event.name === "ctrl+z") setTimeout(() => this.#wake(), SUSPEND_MS);
    return this.write(encoded);
  }

  /** Types raw text on a user's behalf. */
  type(text: string): "accepted" | "refused" {
    this.typist = undefined;
    if (text.trim()) this.wasInterrupted = text.trimEnd().endsWith("\x03");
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

  #spawn({ argv, cwd, env: own, agent }: PaneSpec): void {
    const env = { ...own, ...this.#roomEnv, RIMZ_CHANNEL: this.channel };
    requireUnmoved(argv);
    requireFitting({ argv, env });
    const pty: Pty = new Pty({
      argv,
      cwd,
      env,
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
    this.channelAtStart = this.channel;
    this.startedAt = performance.now();
    this.wasInterrupted = false;
    if (agent) {
      const startup = new Startup(pty.pid, agent.slowStart ?? false);
      const input = (this.agentInput = new AgentInput(this.emulator, agent.echoes ?? true));
      this.agent = new StatusTracker(this, startup, () => {
        input.look();
        if (this.agent?.reported?.state === "working") this.unheardPrompt = [];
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
    if (!pty && !this.#emptying) return;
    // The family is listed before the hang-up, while children can still be found through their parents.
    const ended = endProcessTree(
      pty?.pid,
      reach === "everything" ? { tag: `${PANE_TAG}=${this.#roomEnv[PANE_TAG]}` } : {},
    );
    pty?.close();
    await ended;
  }

  #writeAfterProgram(line: string | undefined): void {
    this.emulator.resetModes();
    if (this.emulator.cursor.x > 0) this.emulator.write("\r\n");
    if (line) this.emulator.write(`${printable(line)}\r\n`);
    this.#noteOutput();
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
    const titles = this.spec.agent?.statusTitles;
    if (event.type === "title" && titles) this.agent?.noteTitle(event.title, titles);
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
