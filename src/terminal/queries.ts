import manifest from "../../package.json" with { type: "json" };
import type { Screen } from "./xterm/screen.ts";

/** Answers the queries that xterm does not know, or would answer wrongly for a pane. */
export function answerQueries(screen: Screen, reply: (text: string) => void): void {
  const on = (id: Parameters<Screen["parser"]["registerCsiHandler"]>[0], asked: number, answer: () => string) =>
    screen.parser.registerCsiHandler(id, ([parameter = 0]) => {
      if (parameter === asked) reply(answer());
      return parameter === asked;
    });

  // A VT220 with colour (22) and a clipboard (52).
  on({ final: "c" }, 0, () => "\x1b[?62;22;52c");
  on({ prefix: ">", final: "q" }, 0, () => `\x1bP>|rimz ${manifest.version}\x1b\\`);
  // After a full line, xterm reports a column beyond the last.
  on({ final: "n" }, 6, () => `\x1b[${screen.cursor.y + 1};${screen.cursor.x + 1}R`);
  // Grapheme clusters are always on.
  on({ prefix: "?", intermediates: "$", final: "p" }, 2027, () => "\x1b[?2027;3$y");
}
