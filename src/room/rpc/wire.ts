import type { Socket } from "node:net";

/** Raised by any change that an older client or server would misread. */
export const PROTOCOL_VERSION = 1;

/** Raised when rimz's own commands come to need something of a server that those of the last release lack. */
export const SERVER_REVISION = 1;

/** Calls `onLine` with each line that arrives, or `onTooLong` once one exceeds `limit` characters. Not readline, which has no limit. */
export function readLines(
  socket: Socket,
  onLine: (line: string) => void,
  limit = Infinity,
  onTooLong = () => {},
): void {
  let partial = "";
  socket.setEncoding("utf8").on("data", function split(chunk: string) {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    if (lines[0].length > limit) {
      socket.off("data", split);
      partial = "";
      return onTooLong();
    }
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
}
