// Keys come before floods: while someone types in one pane, the others are read at a fraction of full speed.

/** A read shorter than this is no flood. */
const BULK_BYTES = 1024;
/** How long after a key its pane counts as being typed in. */
const TYPING_MS = 250;
/** A rest lasts this many times as long as the read took to parse. */
const REST_FACTOR = 30;
const LONGEST_REST_MS = 100;

let typedIn: object | undefined;
let typedAt = -Infinity;

export function noteTyping(pane: object): void {
  typedIn = pane;
  typedAt = performance.now();
}

/** The milliseconds for which to leave a pane unread, after a read that began at `start`. */
export function restAfterRead(pane: object, bytes: number, start: number): number {
  if (bytes < BULK_BYTES || pane === typedIn || start - typedAt > TYPING_MS) return 0;
  return Math.min((performance.now() - start) * REST_FACTOR, LONGEST_REST_MS);
}
