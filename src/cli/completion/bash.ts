// zsh and fish pass whole words and quote what they insert. Bash does neither.
import { offerFor, unquote } from "./offer.ts";

export async function answerBash(pieces: string[]): Promise<string> {
  const words = joinPieces(pieces);
  const offer = await offerFor(words.map(unquote));
  if (offer === "paths") return offer;

  const typed = words.at(-1) ?? "";
  const values = offer.map(({ value }) => value);
  // Inside quotes there is no way to escape that suits both kinds.
  if (/^['"]/.test(typed)) return ["words", ...values.filter((value) => !/['"$`\\!]/.test(value))].join("\n");
  // Bash replaces only what follows the last of these.
  const kept = unquote(typed.replace(/[^=:]*$/, "")).length;
  return ["words", ...values.map((value) => escape(value.slice(kept)))].join("\n");
}

/** Bash breaks words at `=`, `:` and `@`, and makes each of them a word too. */
function joinPieces(pieces: string[]): string[] {
  const words: string[] = [];
  for (const [index, piece] of pieces.entries()) {
    const continues = /^[=:]+$/.test(piece) || /^[=:@]+$/.test(pieces[index - 1] ?? "");
    words.push(continues ? (words.pop() ?? "") + piece : piece);
  }
  return words;
}

function escape(value: string): string {
  return value.replace(/^#|[^\p{L}\p{M}\p{N}_@%+=:,./#-]/gu, "\\$&");
}
