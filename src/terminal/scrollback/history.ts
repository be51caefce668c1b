import { columnsOf, type Row } from "../grid/cells.ts";
import { decodeRow, encoded, encodeRow } from "./codec.ts";
import { rewrap } from "./rewrap.ts";

const BLOCK_BYTES = 32 * 1024;
const BLOCK_ROWS = 512;
/** Bounds the memory of endless or very ornate lines. An ordinary line takes a tenth of it. */
const BYTES_PER_LINE = 1024;

interface Block {
  bytes: Buffer;
  /** Row `i` is the bytes from `offsets[i]` to `offsets[i + 1]`. */
  offsets: Uint32Array;
  count: number;
}

/**
 * The rows that have left a screen, packed into blocks of bytes. The limit counts lines, however they wrap, so a
 * narrow window loses nothing. Rows are numbered back from `end`, and keep their numbers until the width changes.
 */
export class History {
  /** The number of the next row to arrive. */
  end = 0;
  readonly #limit: number;
  #blocks: Block[] = [];
  #spare: Block | undefined;
  /** Rows at the start of the first block that are no longer kept. */
  #dropped = 0;
  #rows = 0;
  #lines = 0;
  #bytes = 0;
  #pendingCols: number | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get start(): number {
    this.#applyWidth();
    return this.end - this.#rows;
  }

  /** `extent` saves looking at columns that are known to be empty. */
  push(row: Row, extent = columnsOf(row)): void {
    this.#append(row, extent);
    this.end++;
    const budget = this.#limit * BYTES_PER_LINE + 2 * BLOCK_BYTES;
    while (this.#rows > 0 && (this.#lines > this.#limit || this.#bytes > budget || this.#limit === 0))
      this.#dropOldest();
  }

  pop(): Row | undefined {
    const block = this.#blocks.at(-1);
    if (!block) return undefined;
    const row = rowOf(block, --block.count);
    this.end--;
    if (!row.wrapped) this.#lines--;
    if (--this.#rows === 0) this.clear();
    else if (block.count === 0) this.#bytes -= this.#blocks.pop()!.bytes.length;
    return row;
  }

  row(number: number): Row | undefined {
    if (number >= this.end || number < this.start) return undefined;
    let index = number - this.start + this.#dropped;
    for (const block of this.#blocks) {
      if (index < block.count) return rowOf(block, index);
      index -= block.count;
    }
    return undefined;
  }

  /** Every row, oldest first, broken at whatever width it last had. */
  all(): Iterable<Row> {
    return rowsOf(this.#blocks, this.#dropped);
  }

  /** The rows are rewrapped when they are next read by number, so dragging a border costs nothing here. */
  setWidth(cols: number): void {
    this.#pendingCols = cols;
  }

  clear(): void {
    this.#blocks = [];
    this.#dropped = this.#rows = this.#lines = this.#bytes = 0;
  }

  #applyWidth(): void {
    if (this.#pendingCols === undefined) return;
    const rows = rewrap(this.all(), this.#pendingCols);
    this.#pendingCols = undefined;
    this.clear();
    for (const row of rows) this.#append(row, columnsOf(row));
  }

  #append(row: Row, extent: number): void {
    const length = encodeRow(row, extent);
    let block = this.#blocks.at(-1);
    if (!block || block.count === BLOCK_ROWS || block.offsets[block.count]! + length > block.bytes.length)
      block = this.#addBlock(length);
    const { bytes, offsets } = block;
    const offset = offsets[block.count]!;
    encoded.copy(bytes, offset, 0, length);
    offsets[++block.count] = offset + length;
    this.#rows++;
    if (!row.wrapped) this.#lines++;
  }

  #addBlock(needed: number): Block {
    const block = (needed <= BLOCK_BYTES && this.#spare) || {
      bytes: Buffer.allocUnsafeSlow(Math.max(needed, BLOCK_BYTES)),
      offsets: new Uint32Array(BLOCK_ROWS + 1),
      count: 0,
    };
    this.#spare = undefined;
    block.count = 0;
    this.#blocks.push(block);
    this.#bytes += block.bytes.length;
    return block;
  }

  #dropOldest(): void {
    const block = this.#blocks[0]!;
    const isWrapped = block.bytes[block.offsets[this.#dropped]!] === 1;
    if (!isWrapped) this.#lines--;
    this.#rows--;
    if (++this.#dropped < block.count) return;
    this.#spare = this.#blocks.shift();
    this.#bytes -= block.bytes.length;
    this.#dropped = 0;
  }
}

function rowOf({ bytes, offsets }: Block, index: number): Row {
  return decodeRow(bytes.subarray(offsets[index], offsets[index + 1]));
}

function* rowsOf(blocks: Block[], skipped: number): Generator<Row> {
  for (const block of blocks)
    for (let index = block === blocks[0] ? skipped : 0; index < block.count; index++) yield rowOf(block, index);
}
