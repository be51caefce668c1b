import { RimzError } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import { MAX_MESSAGE_BYTES } from "../limits.ts";

/** The text to paste: as written, less the control characters that could end the paste or press a key. */
export function messageText(written: string): string {
  if (Buffer.byteLength(written) > MAX_MESSAGE_BYTES) {
    throw new RimzError(
      "USAGE",
      `a message holds at most ${formatBytes(MAX_MESSAGE_BYTES)}`,
      "put it in a file, and send the agent the path",
    );
  }
  const text = written.replace(/[^\P{Cc}\n\t]/gu, "");
  if (text.trim() === "")
    throw new RimzError("USAGE", "the message is empty", "give it as TEXT, with --file or on stdin");
  return text;
}
