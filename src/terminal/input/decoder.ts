import { isUtf8 } from "node:buffer";
import { Modifier, unknownKey } from "../../base/keys.ts";
import { type InputEvent, PASTE_END, PASTE_START } from "./events.ts";
import { characterKey, csiEvent, mouseEvent, oscEvent, ss3Event } from "./sequences.ts";

/** How long to wait for more of what could also be a whole key: Escape, or Alt with `[`. Too short to feel. */
const KEY_WAIT_MS = 20;
/** How long to wait for more of what can only be part of a sequence. */
const SEQUENCE_WAIT_MS = 1000;
/** A key typed after this much silence ends a paste whose end was lost. A paste that only stalled resumes in bulk. */
const ABANDONED_PASTE_MS = 3000;
const KEY_BYTES = 16;

// Input is matched as Latin-1, a character for each byte. Lengths are bounded, so nothing endless is ever held.
const LEGACY_MOUSE = /\x1b\[M([^])([^])([^])/y;
const CSI = /\x1b\[(?!M)([ -?]{0,128})([@-~])/y;
const SS3 = /\x1bO(\d?)([A-Za-z])/y;
/** Answers to queries. Alt with `]`, `P` or `_` starts the same way, but does not go on like this. */
const REPLY = /\x1b(?:\](?=\d)|P(?=[\d>!])|_(?=G))([^\x07\x1b]{0,4096})(?:\x07|\x1b\\)/y;
const CHARACTER = /(\x1b?)([\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})/y;
const PARTIAL_KEY = /\x1b{1,2}$|\x1b(?:[[\]P_]|O\d?)$/y;
const PARTIAL_SEQUENCE =
  /(?:\x1b\[(?:[ -?]{1,128}|M[^]{0,2})|\x1b(?:\]\d|P[\d>!]|_G)[^\x07\x1b]{0,4095}\x1b?|\x1b?(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2}))$/y;
/** Escape and then a sequence, or the default prefix key, is likelier than Alt with either. */
const ESCAPE_FIRST = /\x1b(?=\x1b[[O\]]|\0)/y;

const NO_BYTES = new Uint8Array(0);

/** Turns the bytes from one outer terminal into events, however they are split across reads. */
export class InputDecoder {
  readonly #onEvent: (event: InputEvent) => void;
  #pending = "";
  #isPasting = false;
  #lastReadAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(onEvent: (event: InputEvent) => void) {
    this.#onEvent = onEvent;
  }

  write(bytes: Uint8Array): void {
    this.dispose();
    this.#pending += Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
    const isKeyAfterSilence = bytes.length <= KEY_BYTES && Date.now() - this.#lastReadAt > ABANDONED_PASTE_MS;
    if (this.#isPasting && isKeyAfterSilence && !this.#pending.includes(PASTE_END)) this.#setPasting(false);
    this.#lastReadAt = Date.now();
    this.#decode("more may come");
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #decode(outlook: "more may come" | "timed out"): void {
    const input = this.#pending;
    let at = 0;
    while (at < input.length) {
      if (!this.#isPasting && outlook === "more may come" && this.#waitsForMore(input, at)) break;
      const length = this.#isPasting ? this.#takePaste(input, at) : this.#takeEvent(input, at);
      if (length === 0) break;
      at += length;
    }
    this.#pending = input.slice(at);
  }

  #waitsForMore(input: string, at: number): boolean {
    const isKey = matchAt(PARTIAL_KEY, input, at) !== null;
    if (!isKey && !matchAt(PARTIAL_SEQUENCE, input, at)) return false;
    // Timers run before reads, so after a busy spell the rest may be waiting unread: give it one turn of the loop.
    const timer = setTimeout(
      () => setImmediate(() => this.#timer === timer && this.#decode("timed out")),
      isKey ? KEY_WAIT_MS : SEQUENCE_WAIT_MS,
    );
    this.#timer = timer;
    return true;
  }

  #takeEvent(input: string, at: number): number {
    if (input.startsWith(PASTE_START, at)) {
      this.#setPasting(true);
      return PASTE_START.length;
    }
    const [length, event] = readEvent(input, at);
    if (event) this.#onEvent(event);
    return length;
  }

  /** Holds back only what could be the start of the end marker. */
  #takePaste(input: string, at: number): number {
    const marker = input.indexOf(PASTE_END, at);
    if (marker === at) {
      this.#setPasting(false);
      return PASTE_END.length;
    }
    const escape = input.lastIndexOf("\x1b");
    const held = escape >= at && PASTE_END.startsWith(input.slice(escape)) ? escape : input.length;
    const end = marker < 0 ? held : marker;
    if (end > at) this.#onEvent({ type: "paste", phase: "data", bytes: Buffer.from(input.slice(at, end), "latin1") });
    return end - at;
  }

  #setPasting(isPasting: boolean): void {
    this.#isPasting = isPasting;
    this.#onEvent({ type: "paste", phase: isPasting ? "start" : "end", bytes: NO_BYTES });
  }
}

function readEvent(input: string, at: number): [length: number, event: InputEvent | undefined] {
  let match: RegExpExecArray | null;
  if (input[at] === "\x1b") {
    if ((match = matchAt(CSI, input, at))) return [match[0].length, csiEvent(match[1]!, match[2]!)];
    if ((match = matchAt(SS3, input, at))) return [match[0].length, ss3Event(match[1]!, match[2]!)];
    if ((match = matchAt(REPLY, input, at))) return [match[0].length, oscEvent(match[1]!)];
    if (matchAt(ESCAPE_FIRST, input, at)) return [1, characterKey("\x1b")];
    if ((match = matchAt(LEGACY_MOUSE, input, at))) {
      const [code = 0, x = 0, y = 0] = match.slice(1).map((byte) => byte.charCodeAt(0) - 32);
      return [match[0].length, mouseEvent(code, x, y, false)];
    }
  }
  match = matchAt(CHARACTER, input, at);
  const bytes = Buffer.from(match?.[2] ?? input[at]!, "latin1");
  if (!match || !isUtf8(bytes)) return [1, unknownKey(Buffer.from(input[at]!, "latin1"))];
  if (!match[1]) return [match[0].length, characterKey(bytes.toString())];
  // This may as well be Escape and then a quick key, which only the program can tell: it gets the same bytes.
  return [match[0].length, { ...characterKey(bytes.toString(), Modifier.alt), raw: Buffer.from(match[0], "latin1") }];
}

function matchAt(pattern: RegExp, input: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(input);
}
