// Draws frames as SVG. Every character is placed and lines are drawn as paths, so the viewer's font cannot skew it.
import * as cell from "../src/terminal/grid/cells.ts";
import { paletteRgb } from "../src/terminal/grid/palette.ts";

const [WIDTH, HEIGHT, MARGIN, CAPTION] = [8, 18, 14, 34];
const [BACKGROUND, FOREGROUND, CAPTION_PAPER] = ["#16181d", "#d4d7de", "#2f4a6d"];
// oxfmt-ignore
const THEME = [
  "#16181d", "#e8737d", "#8fc97a", "#e3c078", "#6fa9ee", "#c38be0", "#62bfc9", "#d4d7de",
  "#666d7c", "#ff8f98", "#a9e294", "#f5d692", "#8fc1ff", "#dba7f5", "#80d8e2", "#ffffff",
];

/** The edges of its cell that a line character reaches: up, down, left and right. */
// oxfmt-ignore
const ARMS = {
  "─": "lr", "│": "ud", "┌": "dr", "╭": "dr", "┐": "dl", "╮": "dl", "└": "ur", "╰": "ur", "┘": "ul", "╯": "ul",
  "├": "udr", "┤": "udl", "┬": "dlr", "┴": "ulr", "┼": "udlr",
};
const STROKES = { u: `v-${HEIGHT / 2}`, d: `v${HEIGHT / 2}`, l: `h-${WIDTH / 2}`, r: `h${WIDTH / 2}` };

/** Frames of one size, one below the other, each under its caption. */
export function svgOf(scenes) {
  const { cols, rows } = scenes[0].frame;
  const [width, sceneHeight] = [cols * WIDTH + 2 * MARGIN, CAPTION + rows * HEIGHT + 2 * MARGIN];
  const height = scenes.length * sceneHeight;
  const font = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    ...scenes.flatMap(({ caption, frame }, index) => [
      `<g transform="translate(0 ${index * sceneHeight})" font-family="${font}" font-size="13.3">`,
      `<rect width="${width}" height="${CAPTION}" rx="8" fill="${CAPTION_PAPER}"/>`,
      `<text x="${MARGIN}" y="23" font-size="16" font-weight="bold" fill="#ffffff">${escaped(caption)}</text>`,
      `<g transform="translate(${MARGIN} ${CAPTION + MARGIN})">`,
      ...frame.grid.map((row, y) =>
        runsOf(row)
          .map((run) => drawRun(run, y * HEIGHT))
          .join(""),
      ),
      "</g></g>",
    ]),
    "</svg>\n",
  ].join("\n");
}

const escaped = (text) => text.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);

function runsOf(row) {
  const runs = [];
  for (let x = 0; x < cell.columnsOf(row); x += cell.widthAt(row, x)) {
    const [fg, bg] = row.cells.subarray(x * cell.WORDS + 1);
    if (runs.at(-1)?.fg !== fg || runs.at(-1).bg !== bg) runs.push({ fg, bg, left: x * WIDTH, glyphs: [] });
    runs.at(-1).glyphs.push({ text: cell.textAt(row, x), x: x * WIDTH });
    runs.at(-1).right = (x + cell.widthAt(row, x)) * WIDTH;
  }
  return runs;
}

function drawRun({ fg, bg, left, right, glyphs }, top) {
  const colors = [colorOf(fg, FOREGROUND), colorOf(bg, BACKGROUND)];
  const [ink, paper] = fg & cell.INVERSE ? colors.reverse() : colors;
  const faint = bg & cell.DIM ? ' opacity=".55"' : "";
  const face = `${fg & cell.BOLD ? ' font-weight="bold"' : ""}${bg & cell.ITALIC ? ' font-style="italic"' : ""}`;
  const letters = glyphs.filter(({ text }) => text !== " " && !ARMS[text]);
  const path = glyphs
    .flatMap(({ text, x }) =>
      (ARMS[text] ?? "").split("").map((arm) => `M${x + WIDTH / 2} ${top + HEIGHT / 2}${STROKES[arm]}`),
    )
    .join("");
  const spans = letters.map(({ text, x }) => `<tspan x="${x}">${escaped(text)}</tspan>`);
  return [
    paper !== BACKGROUND && `<rect x="${left}" y="${top}" width="${right - left}" height="${HEIGHT}" fill="${paper}"/>`,
    path && `<path d="${path}" stroke="${ink}"${faint}/>`,
    spans.length > 0 && `<text y="${top + 13}" fill="${ink}"${face}${faint}>${spans.join("")}</text>`,
  ]
    .filter(Boolean)
    .join("");
}

function colorOf(word, fallback) {
  const mode = word & cell.COLOR_MODE;
  const hex = (rgb) => `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
  if (mode === 0) return fallback;
  return mode === cell.RGB ? hex(word) : (THEME[word & 255] ?? hex(paletteRgb(word & 255)));
}
