import type { Core } from "./internals.ts";

/** Enough for 3 MB of clipboard. A longer string is dropped. */
const PAYLOAD_LIMIT = 4 * 1024 * 1024;

export interface StringHandlers {
  onOsc(payload: string): void;
  /** `id` is the intermediates and the final, such as `$q`. */
  onDcs(id: string, payload: string): void;
}

/** Replaces xterm's OSC and DCS parsers, which hold 10 million characters of an endless string at 32 bytes each. */
export function takeOverStrings(core: Core, handlers: StringHandlers): void {
  const parser = core._inputHandler._parser;
  let payload: string | undefined;
  let dcsId = "";

  const start = () => void (payload = "");
  const reset = () => void (payload = undefined);
  const put = (codes: Uint32Array, from: number, to: number) => {
    if (payload === undefined || payload.length > PAYLOAD_LIMIT) reset();
    else payload += String.fromCodePoint(...codes.subarray(from, to));
  };
  const finishWith = (handle: (payload: string) => void) => (isComplete: boolean) => {
    if (isComplete && payload !== undefined) handle(payload);
    reset();
  };

  parser._oscParser = { start, put, reset, dispose: reset, end: finishWith((text) => handlers.onOsc(text)) };
  parser._dcsParser = {
    hook(id: number) {
      dcsId = parser.identToString(id);
      start();
    },
    put,
    reset,
    dispose: reset,
    unhook: finishWith((text) => handlers.onDcs(dcsId, text)),
  };
}

const LINK_LIMIT = 2100;

/**
 * Makes cells carry their link itself, ready to be sent on. xterm would give them a number in a table of its own,
 * which grows without bound and forgets the link once its line has left the screen.
 */
export function takeOverLinks(core: Core): void {
  core._oscLinkService.addLineToLink = () => {};
  core._oscLinkService.registerLink = ({ id = "", uri }) => {
    const link = `${/^[\w.-]+$/.test(id) ? `id=${id}` : ""};${uri.replace(/[^!-~]+/g, encodeURIComponent)}`;
    return link.length <= LINK_LIMIT ? link : 0;
  };
}
