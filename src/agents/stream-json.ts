// Claude Code's plain output is only its last answer. Its JSON lines also say what it does, and what it was denied.
import * as v from "valibot";
import { excerpt } from "../base/text.ts";

const Input = v.optional(v.record(v.string(), v.unknown()), {});
const Block = v.object({
  type: v.string(),
  text: v.optional(v.string()),
  name: v.optional(v.string()),
  input: Input,
  is_error: v.optional(v.boolean()),
  content: v.optional(v.unknown()),
});
const Event = v.object({
  type: v.string(),
  message: v.fallback(v.object({ content: v.array(Block) }), { content: [] }),
  is_error: v.optional(v.boolean()),
  subtype: v.optional(v.string()),
  result: v.nullish(v.string()),
  permission_denials: v.optional(v.array(v.object({ tool_name: v.string(), tool_input: Input })), []),
});

/** A longer line is passed on as it is. */
const LONGEST_LINE = 8_000_000;

/** Turns those lines into a few words each, and passes on any other output at once. */
export class StreamJsonReader {
  readonly #write: (bytes: Buffer) => void;
  readonly #decoder = new TextDecoder();
  #line = "";
  #isPassing = false;

  constructor(write: (bytes: Buffer) => void) {
    this.#write = write;
  }

  write(bytes: Buffer): void {
    let shown = "";
    for (const piece of this.#decoder.decode(bytes, { stream: true }).split(/(?<=\n)/)) {
      const isWhole = piece.endsWith("\n");
      this.#isPassing ||= this.#line ? this.#line.length > LONGEST_LINE : /^[^{]/.test(piece);
      this.#line += piece;
      if (!this.#isPassing && !isWhole) continue;
      shown += this.#isPassing ? this.#line : describe(this.#line);
      this.#line = "";
      if (isWhole) this.#isPassing = false;
    }
    if (shown) this.#write(Buffer.from(shown));
  }

  end(): void {
    if (this.#line) this.write(Buffer.from("\n"));
  }
}

function describe(line: string): string {
  const { success, output: event } = v.safeParse(v.pipe(v.string(), v.parseJson(), Event), line);
  if (!success) return line;
  const lines = [
    ...event.message.content.map(({ type, text, name = "", input, is_error: isError, content }) => {
      if (type === "tool_use") return `> ${callOf(name, input)}`;
      if (isError) return `! ${excerpt(typeof content === "string" ? content : JSON.stringify(content ?? ""), 300)}`;
      return event.type === "assistant" && text;
    }),
    ...event.permission_denials.map(({ tool_name: name, tool_input: input }) => `denied: ${callOf(name, input)}`),
    event.is_error && `error: ${event.result ?? event.subtype}`,
  ];
  return lines.map((text) => (text ? `${text}\n` : "")).join("");
}

function callOf(name: string, input: Record<string, unknown>): string {
  const subject = [input.command, input.file_path, ...Object.values(input)].find((value) => typeof value === "string");
  return `${name} ${excerpt(subject ?? "", 200)}`.trim();
}
