import type { Core } from "./internals.ts";
import { isOrdinary, printRun } from "./print.ts";

const GROUND_STATE = 0;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const ESCAPE = 0x1b;
const BRACKET = 0x5b;
const SEMICOLON = 0x3b;
const ZERO = 0x30;
const LETTER_M = 0x6d;

/**
 * Floods are logs: text, colours and line ends. These skip xterm's state machine, which costs more than acting on
 * them. At anything else, it gets the rest of the line.
 */
export function takeShortcuts(core: Core): void {
  const parser = core._inputHandler._parser;
  const parseWithXterm = parser.parse.bind(parser);
  // Nothing listens, and passing the event along took a twentieth of a flood's time.
  core._inputHandler._onLineFeed.fire = () => {};
  parser.parse = (codes, end) => {
    for (let at = 0; at < end;) {
      if (parser.currentState === GROUND_STATE) at = takeLog(core, codes, at, end);
      const from = at;
      while (at < end && codes[at++] !== LINE_FEED);
      if (at > from) parseWithXterm(codes.subarray(from, at), at - from);
    }
  };
}

/** Returns where it stopped. */
function takeLog(core: Core, codes: Uint32Array, at: number, end: number): number {
  const handler = core._inputHandler;
  while (at < end) {
    const code = codes[at]!;
    let next = at + 1;
    if (code === RETURN) handler.carriageReturn();
    else if (code === LINE_FEED) handler.lineFeed();
    else if (code === ESCAPE) next = takeColours(core, codes, at, end);
    else next = isOrdinary(core) ? printRun(core, codes, at, end) : at;
    if (next === at) break;
    if (code <= ESCAPE) handler._parser.precedingJoinState = 0;
    at = next;
  }
  return at;
}

/** Acts on a whole SGR sequence of plain numbers and returns its end, or else returns `start`. */
function takeColours({ _inputHandler: handler }: Core, codes: Uint32Array, start: number, end: number): number {
  if (codes[start + 1] !== BRACKET) return start;
  const parameters = handler._parser._params;
  parameters.reset();
  for (let at = start + 2, value = 0; at < end && value <= 0xff; at++) {
    const code = codes[at]!;
    if (code >= ZERO && code <= ZERO + 9) {
      value = value * 10 + code - ZERO;
      continue;
    }
    if (code !== SEMICOLON && code !== LETTER_M) break;
    parameters.addParam(value);
    value = 0;
    if (code === SEMICOLON) continue;
    handler.charAttributes(parameters);
    return at + 1;
  }
  return start;
}
