// The Program Status Protocol, OSC 7501: `key=value` pairs between colons, each report replacing the record of its id.
import { printable } from "../base/text.ts";

/** Most urgent first. */
const STATES = ["blocked", "error", "working", "done", "idle"] as const;
const KINDS = ["permission", "question", "auth"] as const;
const REPORT_LIMIT = 4096;
const RECORD_LIMIT = 64;
const ROOT = "";

export const STATUS_SUPPORT = `?:states=idle,working,done,blocked,error:kinds=${KINDS.join(",")}`;

export interface ProgramStatus {
  state: (typeof STATES)[number];
  /** What a blocked program waits for. */
  kind?: (typeof KINDS)[number];
  app?: string;
  title?: string;
  message?: string;
  /** A percentage. */
  progress?: number;
}

/** What the programs in one pane have said about themselves and their subtasks. */
export class StatusRecords {
  readonly #records = new Map<string, ProgramStatus>();

  /** The program's own record, unless a subtask waits for the user. With none, the most urgent subtask's. */
  get summary(): ProgramStatus | undefined {
    const [urgent] = [...this.#records.values()].sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
    return urgent?.state === "blocked" ? urgent : (this.#records.get(ROOT) ?? urgent);
  }

  /** A report that cannot be understood changes nothing. */
  report(payload: string): void {
    if (payload.length > REPORT_LIMIT) return;
    const pairs = [...payload.matchAll(/(?:^|:)\s*([a-z]+)\s*=([^:]*)/g)];
    const fields = Object.fromEntries(pairs.map(([, key = "", value = ""]) => [key, value.trim()]));
    const id = fields.id ?? ROOT;
    if (fields.state === "clear") return this.clear(id);
    const status = statusOf(fields);
    if (!status) return;
    this.#records.delete(id);
    this.#records.set(id, status);
    if (this.#records.size > RECORD_LIMIT) this.#records.delete([...this.#records.keys()].find(Boolean)!);
  }

  /** Removes a record and those beneath it. */
  clear(id = ROOT): void {
    for (const key of this.#records.keys())
      if (id === ROOT || key === id || key.startsWith(`${id}/`)) this.#records.delete(key);
  }

  /** At a shell's prompt, whatever was working or blocked has ended. */
  dropUnfinished(): void {
    for (const [id, { state }] of this.#records)
      if (state === "working" || state === "blocked") this.#records.delete(id);
  }
}

function statusOf(fields: Record<string, string | undefined>): ProgramStatus | undefined {
  const state = STATES.find((known) => known === fields.state);
  const kind = state === "blocked" ? KINDS.find((known) => known === fields.kind) : undefined;
  const decode = (base64: string) => printable(Buffer.from(base64, "base64").toString());
  const { app, title, msg, progress = "" } = fields;
  return (
    state && {
      state,
      ...(kind && { kind }),
      ...(app && { app: printable(app) }),
      ...(title && { title: decode(title) }),
      ...(msg && { message: decode(msg) }),
      ...(/^(100|\d\d?)$/.test(progress) && { progress: Number(progress) }),
    }
  );
}
