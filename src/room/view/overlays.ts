// The boxes that take the keyboard for a moment.
import { shortPath } from "../../base/paths.ts";
import { ROOM_COMMAND_NAMES, ROOM_COMMANDS } from "../../config/tables/room-keys.ts";
import type { KeyEvent } from "../../terminal/input/events.ts";
import { textWidth } from "../../terminal/width.ts";
import type { Pane } from "../server/pane.ts";
import { ANSWERS, type Question } from "../trees/questions.ts";
import type { BoxContent } from "./box.ts";
import { editLine, isCancel, pasteIntoLine } from "./line-editing.ts";
import { byChannel } from "./sidebar.ts";
import type { Span } from "./spans.ts";
import { STATUS_LOOKS, THEME } from "./theme.ts";
import type { Viewer } from "./viewer.ts";

export interface Overlay {
  content(space: { width: number; height: number }): BoxContent;
  press(key: KeyEvent): void;
  /** Without this a paste is discarded. It never reaches the pane beneath. */
  paste?(text: string): void;
  /** Whether what it asks about has changed. */
  isOutdated?(): boolean;
}

const pad = (text: string, width: number) => text + " ".repeat(Math.max(0, width - textWidth(text)));

export function showHelp(viewer: Viewer): Overlay {
  const entries = ROOM_COMMAND_NAMES.map((command) => {
    const labels = viewer.keyboard.labelsOf(command);
    return {
      keys: labels.length > 3 ? `${labels[0]}…${labels.at(-1)}` : labels.join(" "),
      does: ROOM_COMMANDS[command].does,
    };
  }).filter(({ keys }) => keys !== "");
  const keyWidth = Math.max(...entries.map(({ keys }) => textWidth(keys))) + 2;
  const doesWidth = Math.max(...entries.map(({ does }) => does.length)) + 2;
  const cells = entries.map(({ keys, does }): Span[] => [[pad(keys, keyWidth), THEME.focus], [pad(does, doesWidth)]]);
  let top = 0;
  return {
    content({ width, height }) {
      const count = width >= 2 * (keyWidth + doesWidth) ? Math.ceil(cells.length / 2) : cells.length;
      const lines = cells.slice(0, count).map((cell, row) => [...cell, ...(cells[row + count] ?? [])]);
      const space = Math.max(1, height - 2);
      top = Math.max(0, Math.min(top, count - space));
      const footer = `${count > space ? "Up and Down scroll; any other" : "Any"} key closes this.`;
      return {
        title: `Keys: ${viewer.keyboard.prefixLabel}, then`,
        lines: [...lines.slice(top, top + space), [], [[footer, THEME.faint]]],
      };
    },
    press({ name }) {
      if (name === "up" || name === "down") top += name === "up" ? -1 : 1;
      else viewer.closeOverlay();
    },
  };
}

export function choosePane(viewer: Viewer): Overlay {
  let filter = "";
  const matches = () =>
    [...byChannel(viewer.room).values()]
      .flat()
      .filter(({ address }) => address.toLowerCase().includes(filter.toLowerCase()));
  // By pane, since the list moves as others open and close.
  let picked = viewer.focused;
  const indexIn = (panes: Pane[]) =>
    Math.max(
      0,
      panes.findIndex((pane) => pane === picked),
    );
  return {
    content({ height }) {
      const panes = matches();
      const width = Math.max(30, ...panes.map(({ address }) => textWidth(address)));
      const space = Math.max(1, height - 2);
      const chosen = indexIn(panes);
      const rows = panes.map(({ address, status }, index): Span[] => [
        [` ${pad(address, width)} `, index === chosen ? THEME.chosen : THEME.plain],
        [` ${STATUS_LOOKS[status].mark} ${status}`, STATUS_LOOKS[status].style],
      ]);
      const top = Math.max(0, chosen + 1 - space);
      return {
        title: "Go to a pane",
        lines: [[["> ", THEME.accent], [filter]], [], ...rows.slice(top, top + space)],
        promptLine: 0,
        minWidth: width + 12,
      };
    },
    press(key) {
      const step = { up: -1, "ctrl+p": -1, "shift+tab": -1, down: 1, "ctrl+n": 1, tab: 1 }[key.name];
      const panes = matches();
      const chosen = indexIn(panes);
      if (step) picked = panes.at((chosen + step) % panes.length);
      else if (key.name !== "enter" && !isCancel(key)) [filter, picked] = [editLine(filter, key), undefined];
      else {
        const pane = panes[chosen];
        viewer.closeOverlay();
        if (pane && key.name === "enter") viewer.room.show(pane, viewer);
      }
    },
    paste(text) {
      [filter, picked] = [pasteIntoLine(filter, text), undefined];
    },
  };
}

export function confirmClose(viewer: Viewer, pane: Pane): Overlay {
  const { pty } = pane;
  return {
    content: () => ({
      title: "Close",
      lines: [[["Close "], [pane.address, THEME.strong], [" and end what runs in it? [y/N] "]]],
      promptLine: 0,
    }),
    press({ text }) {
      viewer.closeOverlay();
      if (text.toLowerCase() === "y") void viewer.room.close(pane, { by: viewer });
    },
    isOutdated: () => pane.pty !== pty,
  };
}

export function askAboutTree(viewer: Viewer, question: Question): Overlay {
  const { tree } = question;
  const { keeps } = question.verdict;
  let typed = "";
  return {
    content: () => ({
      title: `The last pane of ${tree.name} has closed`,
      lines: [
        [[shortPath(tree.path), THEME.strong]],
        ...keeps.map(({ detail }): Span[] => [[`It ${detail}.`, THEME.notice]]),
        [["A removal can be undone with `rimz worktree restore`.", THEME.faint]],
        [],
        [[`Choose (${ANSWERS.join("/")}) [keep]: `], [typed]],
      ],
      promptLine: keeps.length + 3,
    }),
    press(key) {
      if (isCancel(key) || key.name === "ctrl+d") return viewer.room.trees.answer(question, "keep");
      if (key.name !== "enter") return void (typed = editLine(typed, key));
      // The first answer is the default, since every answer starts with nothing.
      const answer = ANSWERS.find((answer) => answer.startsWith(typed.trim().toLowerCase()));
      typed = "";
      if (answer) viewer.room.trees.answer(question, answer);
    },
    paste: (text) => void (typed = pasteIntoLine(typed, text)),
  };
}
