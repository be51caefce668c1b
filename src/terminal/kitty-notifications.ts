// OSC 99, whose title and body come in any number of pieces: https://sw.kovidgoyal.net/kitty/desktop-notifications/

const PART_BYTES = 1024;
const UNFINISHED_LIMIT = 16;
const NOTHING = Buffer.alloc(0);

export class KittyNotifications {
  readonly #unfinished = new Map<string, { title: Buffer; body: Buffer }>();

  /** Returns the answer to a query, or the notification that this piece completes. Icons and buttons are left out. */
  take(payload: string): { answer: string } | { title: string; body: string } | undefined {
    const [metadata = ""] = payload.split(";", 1);
    const field = (key: string) => new RegExp(`(?:^|:)${key}=([\\w+.?-]{1,256})`).exec(metadata)?.[1];
    const [id = "0", part = "title"] = [field("i"), field("p")];
    if (part === "?") return { answer: `i=${id}:p=?;o=always:p=title,body` };

    const parts = this.#unfinished.get(id) ?? { title: NOTHING, body: NOTHING };
    this.#unfinished.delete(id);
    if (part === "close") return undefined;
    if (part === "title" || part === "body") {
      const piece = Buffer.from(payload.slice(metadata.length + 1), field("e") === "1" ? "base64" : "utf8");
      parts[part] = Buffer.concat([parts[part], piece], Math.min(parts[part].length + piece.length, PART_BYTES));
    }
    if (field("d") !== "0") {
      const [title, body] = [parts.title.toString(), parts.body.toString()];
      return title || body ? { title, body } : undefined;
    }
    if (this.#unfinished.size === UNFINISHED_LIMIT) this.#unfinished.clear();
    this.#unfinished.set(id, parts);
    return undefined;
  }
}
