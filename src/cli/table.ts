import { printable } from "../base/text.ts";
import { textWidth } from "../terminal/width.ts";
import { paint } from "./output.ts";

/** Plain text, or text with the colour to paint it in. */
export type TableCell = string | [text: string, colour: (text: string) => string];

export function table(headings: string[], rows: TableCell[][]): string {
  const lines = [headings.map((heading): TableCell => [heading, paint.dim]), ...rows].map((row) =>
    row.map((cell) => {
      const [text, colour] = typeof cell === "string" ? [cell, String] : cell;
      return { painted: colour(printable(text)), width: textWidth(text) };
    }),
  );
  const widths = headings.map((_, column) => Math.max(...lines.map((line) => line[column]?.width ?? 0)));
  return lines
    .map((line) =>
      line
        .map(({ painted, width }, column) => painted + " ".repeat((widths[column] ?? 0) - width))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
