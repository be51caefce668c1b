import { stripVTControlCharacters } from "node:util";
import type { Candidate } from "../records.ts";
import { type Counts, RULES } from "./runners.ts";

/** No runner says anything that matters in a longer line. */
const LONGEST_LINE = 1000;

const RULE_LINES = RULES.map(({ line }) => new RegExp(`^${line.source}`));
/** One search finds the few lines worth a closer look, which is what keeps gigabytes cheap. */
const ANY_RULE = new RegExp(`^(?=${RULES.map(({ line }) => line.source).join("|")}).*`, "gm");

/** Counts passes and failures in a test run's output as it streams by, in constant memory. */
export class TestReader {
  readonly #decoder = new TextDecoder();
  /** By runner, then by rank. */
  readonly #tallies = new Map<string, Counts[]>();
  #unfinished = "";

  write(bytes: Uint8Array): void {
    const text = this.#unfinished + this.#decoder.decode(bytes, { stream: true });
    const end = text.lastIndexOf("\n") + 1;
    this.#unfinished = text.slice(end, end + LONGEST_LINE);
    this.#read(text.slice(0, end));
  }

  /** Reads a last line that has no newline. */
  end(): void {
    this.write(Buffer.from("\n"));
  }

  /** The failures that the output itself told of. */
  get failures(): number {
    return this.#total("failed");
  }

  /** How many tests are sure to have run. Go may name three failures in a package that counts as one once it passes. */
  get ran(): number {
    const tallies = [...this.#tallies.values()].map(
      (ranks) => ranks.findLast((tally) => tally?.passed) ?? ranks.find(Boolean),
    );
    return tallies.reduce((sum, tally) => sum + (tally ? tally.passed + tally.failed : 0), 0);
  }

  /** A run that did not succeed has a failure whatever it printed, and one that counted nothing is a single test. */
  results({ succeeded }: { succeeded: boolean }): NonNullable<Candidate["tests"]> {
    this.end();
    const [passed, failed, skipped] = [this.#total("passed"), this.#total("failed"), this.#total("skipped")];
    if (passed + failed === 0)
      return { passed: Number(succeeded), failed: Number(!succeeded), skipped, source: "exit code" };
    return { passed, failed: Math.max(failed, Number(!succeeded)), skipped, source: [...this.#tallies.keys()].join() };
  }

  #read(text: string): void {
    for (const [line] of (text.includes("\x1b") ? stripVTControlCharacters(text) : text).matchAll(ANY_RULE)) {
      const index = RULE_LINES.findIndex((pattern) => pattern.test(line));
      const { runner, count, rank = 0 } = RULES[index]!;
      const ranks = this.#tallies.get(runner) ?? [];
      const tally = (ranks[rank] ??= { passed: 0, failed: 0, skipped: 0 });
      const { passed = 0, failed = 0, skipped = 0 } = count(RULE_LINES[index]!.exec(line)!.slice(1), tally);
      tally.passed += passed;
      tally.failed += failed;
      tally.skipped += skipped;
      this.#tallies.set(runner, ranks);
    }
  }

  #total(outcome: keyof Counts): number {
    return [...this.#tallies.values()].reduce((sum, ranks) => sum + (mostDetailed(ranks)?.[outcome] ?? 0), 0);
  }
}

/** A rank that saw only failures may not have been told of the passes. */
function mostDetailed(ranks: (Counts | undefined)[]): Counts | undefined {
  return ranks.findLast((tally) => tally?.passed) ?? ranks.at(-1);
}
