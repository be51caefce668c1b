// One tree on the screen: its heading, its page, and the last line.

import wrapAnsi from "wrap-ansi";
import { listComments } from "../../../review/comments.ts";
import type { Scope } from "../../../review/look.ts";
import { drawEnds, drawSpans, type Span, widthOf } from "../../../room/view/widgets/spans.ts";
import { THEME } from "../../../room/view/widgets/theme.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import type { Tree } from "../../../worktree/tree/trees.ts";
import type { FullScreen } from "../../screen/full-screen.ts";
import { diffColors } from "./colors.ts";
import { drawRows, drawTitle } from "./draw-rows.ts";
import { headingOf } from "./heading.ts";
import { visibleText } from "./line-text.ts";
import { Page } from "./page.ts";
import { readShown, type Shown } from "./shown.ts";

const HINTS = Object.entries({ h: "help", q: "quit", c: "comment", s: "send", a: "approve", L: "land", v: "view" });

export class Viewer {
  readonly context: Context;
  readonly tree: Tree;
  readonly screen: FullScreen;
  page = new Page();
  shown: Shown;
  /** Stands on the last line until the next key. */
  message = "";
  searchStep: 1 | -1 = 1;
  /** The screen's row at which the page starts. */
  pageTop = 0;
  readonly #place: string;

  /** `place` says which of several trees it is. */
  constructor(context: Context, tree: Tree, screen: FullScreen, shown: Shown, place: string) {
    this.context = context;
    this.tree = tree;
    this.screen = screen;
    this.shown = shown;
    this.#place = place;
    this.page.show({ files: shown.files, comments: listComments(tree) });
  }

  /** Takes a new look. Another scope starts at its top. */
  async reload(scope: Scope = this.shown.scope): Promise<void> {
    const shown = await readShown(this.context, this.tree, scope);
    if (scope !== this.shown.scope) this.page = new Page();
    this.shown = shown;
    this.page.show({ files: shown.files, comments: listComments(this.tree) });
  }

  reloadComments(): void {
    this.page.show({ comments: listComments(this.tree) });
  }

  /** Gives the page its size, which a key may need before anything has been drawn. */
  fit() {
    const { cols, rows } = this.screen.size;
    const heading = headingOf(this.shown, this.page.comments.length, this.#place);
    this.pageTop = heading.lines.length + 2;
    this.page.resize(cols, rows - this.pageTop - 1);
    return heading;
  }

  /** `over` draws a dialog. */
  draw(over?: (frame: Frame) => void): void {
    const { page, screen } = this;
    const { title, size, lines } = this.fit();
    screen.show((frame) => {
      const { cols, rows } = frame;
      drawEnds(frame, 0, 0, title, size, cols);
      lines.forEach((line, index) => drawSpans(frame, 1, index + 1, line, cols - 1));
      const first = page.rows[page.top];
      if (first?.file && first.kind !== "title" && first.kind !== "entry")
        drawTitle(frame, this.pageTop - 1, first.file, page.folded.has(first.file.path));
      if (page.rows.length === 0) frame.text(2, this.pageTop, "No changes.", THEME.faint);
      drawRows(frame, page, this.pageTop, diffColors(screen.depth, screen.colors));
      this.#drawLastLine(frame, rows - 1);
      over?.(frame);
    });
  }

  #drawLastLine(frame: Frame, y: number): void {
    const { top, height, rows } = this.page;
    const share = top + height >= rows.length ? "end" : `${Math.floor(((top + height) * 100) / rows.length)}%`;
    const hints = [...HINTS, ...(this.#place ? [["J", "next tree"]] : [])].map(([key, does]): Span[] => [
      [` ${key}`, THEME.focus],
      [` ${does} `, THEME.faint],
    ]);
    while (hints.length > 1 && widthOf(hints.flat()) > frame.cols - 6) hints.pop();
    if (!this.message) return drawEnds(frame, 0, y, hints.flat(), [[`${share} `, THEME.faint]], frame.cols);
    const lines = wrapAnsi(visibleText(this.message), Math.max(1, frame.cols - 2), { hard: true }).split("\n");
    frame.fill({ x: 0, y: y + 1 - lines.length, width: frame.cols, height: lines.length });
    lines.forEach((line, index) => frame.text(1, y + 1 - lines.length + index, line, THEME.notice));
  }
}
