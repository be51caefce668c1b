import { stripVTControlCharacters } from "node:util";

const TAIL_BYTES = 256_000;

/** The last match of the first of these that has one: a table's total, a number alone on a line, any percentage. */
const FIGURES = [
  /^ *All files *\| *([\d.]+)/gm,
  /^ *total\b.*?([\d.]+) ?%/gim,
  /^ *([\d.]+) ?%? *$/gm,
  // Not pytest's progress, which reads `[100%]`.
  /(?<![\d.])([\d.]+) ?%(?!\])/g,
];

/** Finds the percentage near the end of a coverage tool's output. */
export class CoverageReader {
  #tail = Buffer.alloc(0);

  write(bytes: Buffer): void {
    this.#tail = Buffer.concat([this.#tail, bytes]).subarray(-TAIL_BYTES);
  }

  percent(): number | undefined {
    const text = stripVTControlCharacters(this.#tail.toString());
    return FIGURES.map((figure) => Number([...text.matchAll(figure)].at(-1)?.[1])).find((percent) => percent <= 100);
  }
}
