import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { hasCode, messageOf, RimzError } from "../base/errors.ts";

/** A file's text, or stdin's for `-`. Stops reading well past `limit` bytes, since the source may have no end. */
export async function readSource(path: string, limit: number): Promise<string> {
  const stream: Readable = path === "-" ? process.stdin : createReadStream(path);
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      if ((length += chunk.length) > 2 * limit) break;
    }
  } catch (error) {
    const code = hasCode(error, "ENOENT") ? "NOT_FOUND" : "USAGE";
    throw new RimzError(code, `cannot read ${path}: ${messageOf(error)}`, "give --file a text file");
  }
  return new TextDecoder().decode(Buffer.concat(chunks)).replace(/\r?\n$/, "");
}
