// The status again and again. Each source has its own pace, so that a slow one holds up no other.
import { setTimeout as delay } from "node:timers/promises";
import { statusOn } from "./other-machine.ts";
import { joinReports, type Report } from "./report.ts";
import { askForges, statusHere } from "./this-machine.ts";

const PAUSE_MS = { here: 1000, longestHere: 5000, host: 3000, longestHost: 120_000, forge: 120_000 };

/** Nothing else waits for the host meanwhile. */
const LONGEST_SILENCE_MS = 10_000;

const LONGEST_SETTLING_MS = 2000;

export class StatusFollower {
  readonly #hosts: string[];
  readonly #latest = new Map<string, Partial<Report>>();
  readonly #forgeAskedAt = new Map<string, number>();
  #reading: Promise<unknown> = Promise.resolve();

  constructor(hosts: string[]) {
    this.#hosts = hosts;
  }

  /** Undefined until this machine has been read. */
  get report(): Report | undefined {
    return this.#latest.has("here") ? joinReports([...this.#latest.values()]) : undefined;
  }

  /** Goes on until `signal` aborts, and can then be called again. */
  async follow(onChange: () => void, signal: AbortSignal): Promise<void> {
    const repeat = async (source: string, read: () => Promise<Partial<Report>>, pause: (tookMs: number) => number) => {
      while (!signal.aborted) {
        const start = Date.now();
        const report = await read();
        if (signal.aborted) return;
        this.#latest.set(source, report);
        onChange();
        await delay(pause(Date.now() - start), undefined, { signal }).catch(() => {});
      }
    };
    const forges = async () =>
      this.#isForgeDue("") ? { unreachable: await askForges() } : (this.#latest.get("forges") ?? {});
    const followHost = (host: string) => {
      let pause = PAUSE_MS.host;
      const read = async () => {
        const report = await statusOn(host, { fetch: this.#isForgeDue(host), silenceMs: LONGEST_SILENCE_MS });
        // A server may ban an address whose logins keep failing.
        const hasFailed = report.unreachable.some(({ repo }) => repo === null);
        pause = hasFailed ? Math.min(pause * 3, PAUSE_MS.longestHost) : PAUSE_MS.host;
        return report;
      };
      return repeat(`host ${host}`, read, () => pause);
    };
    await Promise.all([
      repeat(
        "here",
        () => (this.#reading = statusHere()),
        (took) => Math.min(PAUSE_MS.here + 3 * took, PAUSE_MS.longestHere),
      ),
      repeat("forges", forges, () => PAUSE_MS.host),
      ...this.#hosts.map(followHost),
    ]);
  }

  /** To exit in the middle of a reading would leave its scratch folders behind. */
  async settle(): Promise<void> {
    await Promise.race([this.#reading, delay(LONGEST_SETTLING_MS, undefined, { ref: false })]);
  }

  /** A host's first answer does not wait for its forges. */
  #isForgeDue(host: string): boolean {
    if (host && !this.#latest.has(`host ${host}`)) return false;
    if (Date.now() < (this.#forgeAskedAt.get(host) ?? 0) + PAUSE_MS.forge) return false;
    this.#forgeAskedAt.set(host, Date.now());
    return true;
  }
}
