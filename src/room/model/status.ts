// What an agent is doing: what it reports through OSC 7501 or its title, or else what its output suggests.
import type { ProgramStatus } from "../../terminal/emulator.ts";
import type { Status } from "../protocol.ts";
import type { Startup } from "./startup.ts";

/** Silence this long means rest. An agent's spinner turns much faster. */
const QUIET_MS = 1000;
/** Output must go on this long to count as work, so that one line or one repaint does not. */
const SUSTAINED_MS = 400;
/** Output this soon after a key or a resize only answers it. */
const ECHO_MS = 150;

interface AgentScreen {
  showsDialog(): boolean;
  isBlank(): boolean;
}

export class StatusTracker {
  reported: ProgramStatus | undefined;
  /** Until this ends, the agent may still be about to open a dialog, or to discard its input. */
  starting = true;
  lastOutputAt = 0;
  lastDoneAt = 0;
  #busy = false;
  #dialog = false;
  #isInTurn = false;
  #burstAt = 0;
  #lastInputAt = 0;
  #quiet: NodeJS.Timeout | undefined;
  readonly #startup: Startup;
  readonly #startupCheck = setInterval(() => this.#checkStartup(), QUIET_MS);
  readonly #screen: AgentScreen;
  readonly #onChange: () => void;

  constructor(screen: AgentScreen, startup: Startup, onChange: () => void) {
    this.#screen = screen;
    this.#onChange = onChange;
    this.#startup = startup;
  }

  get status(): Status {
    const state = this.reported && reportedStatus(this.reported);
    if (state === "working" || state === "blocked") return state;
    if (this.#dialog) return "blocked";
    return state ?? (this.#busy || this.starting ? "working" : "idle");
  }

  get reason(): string | null {
    if (this.reported?.state === "blocked") return this.reported.message ?? this.reported.kind ?? null;
    if (this.status === "blocked") return "a question is open";
    return this.reported?.state === "error" ? (this.reported.message ?? "error") : null;
  }

  report(status: ProgramStatus | undefined): void {
    this.reported = status;
    this.#dialog = false;
    if (status && reportedStatus(status) === "done") this.lastDoneAt = performance.now();
    this.#finishStarting();
  }

  /** A title at rest says nothing before the first turn: it shows while the agent loads, too. */
  noteTitle(title: string, patterns: { working: string; blocked?: string | undefined }): void {
    const shown = (["blocked", "working"] as const).find((state) => patterns[state] && title.match(patterns[state]));
    const before = this.reported?.state;
    if (shown === before || (!shown && before !== "working" && before !== "blocked")) return;
    this.report({ state: shown ?? (this.#isInTurn ? "done" : "idle") });
    this.#isInTurn = shown === "working" || (shown === "blocked" && this.#isInTurn);
  }

  noteInput(): void {
    this.#lastInputAt = performance.now();
  }

  noteOutput(): void {
    const now = performance.now();
    if (now - this.lastOutputAt >= QUIET_MS || now - this.#lastInputAt < ECHO_MS) this.#burstAt = now;
    this.lastOutputAt = now;
    this.#quiet = this.#quiet?.refresh() ?? setTimeout(() => this.#rest(), QUIET_MS);
    if (this.#busy || now - this.#burstAt < SUSTAINED_MS) return;
    this.#busy = true;
    this.#dialog &&= this.#screen.showsDialog();
    this.#onChange();
  }

  dispose(): void {
    clearTimeout(this.#quiet);
    clearInterval(this.#startupCheck);
  }

  #rest(): void {
    this.#busy = false;
    this.#dialog = this.#screen.showsDialog();
    if (this.starting) this.#checkStartup(true);
    this.#onChange();
  }

  #checkStartup(isQuiet = performance.now() - this.lastOutputAt >= QUIET_MS): void {
    if (this.#startup.isOver({ isBlank: this.#screen.isBlank(), isQuiet })) this.#finishStarting();
  }

  #finishStarting(): void {
    clearInterval(this.#startupCheck);
    this.starting = false;
    this.#onChange();
  }
}

/** A turn that failed is over all the same. */
export function reportedStatus({ state }: ProgramStatus): Status {
  return state === "error" ? "done" : state;
}
