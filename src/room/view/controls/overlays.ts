// The boxes that take the keyboard for a moment.
import { shortPath } from "../../../base/paths.ts";
import { ROOM_COMMAND_NAMES, ROOM_COMMANDS } from "../../../config/tables/room-keys.ts";
import { latinKey } from "../../../terminal/input/latin-key.ts";
import { textWidth, truncate } from "../../../terminal/width.ts";
import type { Pane } from "../../model/pane.ts";
import { placeKey, placeName } from "../../trees/elsewhere.ts";
import { answersTo, type Question } from "../../trees/questions.ts";
import { byChannel } from "../screen/sidebar.ts";
import type { Overlay, View } from "../view.ts";
import { editLine, isCancel, pasteIntoLine } from "../widgets/line-editing.ts";
import type { Span } from "../widgets/spans.ts";
import { stageStyle, STATUS_LOOKS, THEME } from "../widgets/theme.ts";

const pad = (text: string, width: number) => text + " ".repeat(Math.max(0, width - textWidth(text)));

export function showHelp(view: View): Overlay {
  const builtIn = ROOM_COMMAND_NAMES.map((command) => {
    const labels = view.keys.labelsOf(command);
    return {
      keys: labels.length > 3 ? `${labels[0]}…${labels.at(-1)}` : labels.join(" "),
      does: ROOM_COMMANDS[command].does,
    };
  }).filter(({ keys }) => keys !== "");
  const own = view.keys.scripts.map(({ label, script }) => ({ keys: label, does: truncate(script, 30) }));
  const entries = [...builtIn, ...own];
  const keyWidth = Math.max(...entries.map(({ keys }) => textWidth(keys))) + 2;
  const doesWidth = Math.max(...entries.map(({ does }) => textWidth(does))) + 2;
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
        title: `Keys: ${view.keys.prefixLabel}, then`,
        lines: [...lines.slice(top, top + space), [], [[footer, THEME.faint]]],
      };
    },
    press({ name }) {
      if (name === "up" || name === "down") top += name === "up" ? -1 : 1;
      else view.closeOverlay();
    },
  };
}

/** The room's panes, then what needs the user elsewhere, then the other rooms. */
function destinations({ room, elsewhere }: View) {
  const panes = [...byChannel(room.panes).values()].flat().map((pane) => {
    const { mark, style } = STATUS_LOOKS[pane.status];
    return { key: pane.id, name: pane.address, state: [` ${mark} ${pane.status}`, style] as Span, target: pane };
  });
  const places = [...elsewhere.places, ...elsewhere.rooms].map((place) => {
    const state: Span = [`   ${place.stage}`, stageStyle(place.stage)];
    return { key: placeKey(place), name: placeName(place), state, target: place };
  });
  return [...panes, ...places];
}

export function choosePane(view: View): Overlay {
  let filter = "";
  const matches = () => destinations(view).filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  // By key, since the list moves as others open and close.
  let picked = view.focused?.id;
  const indexIn = (rows: { key: string }[]) =>
    Math.max(
      0,
      rows.findIndex(({ key }) => key === picked),
    );
  return {
    content({ height }) {
      const found = matches();
      const width = Math.max(30, ...found.map(({ name }) => textWidth(name)));
      const space = Math.max(1, height - 2);
      const chosen = indexIn(found);
      const rows = found.map(({ name, state }, index): Span[] => [
        [` ${pad(name, width)} `, index === chosen ? THEME.chosen : THEME.plain],
        state,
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
      const found = matches();
      const chosen = indexIn(found);
      if (step) picked = found.at((chosen + step) % found.length)?.key;
      else if (key.name !== "enter" && !isCancel(key)) [filter, picked] = [editLine(filter, key), undefined];
      else {
        const target = found[chosen]?.target;
        view.closeOverlay();
        if (target && key.name === "enter") view.goTo(target);
      }
    },
    paste(text) {
      [filter, picked] = [pasteIntoLine(filter, text), undefined];
    },
  };
}

export function confirmClose(view: View, pane: Pane): Overlay {
  const { pty } = pane;
  return {
    content: () => ({
      title: "Close",
      lines: [[["Close "], [pane.address, THEME.strong], [" and end what runs in it? [y/N] "]]],
      promptLine: 0,
    }),
    press(key) {
      view.closeOverlay();
      if (latinKey(key).text.toLowerCase() === "y") view.close(pane);
    },
    isOutdated: () => pane.pty !== pty,
  };
}

export function askAboutTree(view: View, question: Question): Overlay {
  const { tree } = question;
  const { keeps } = question.verdict;
  const answers = answersTo(question);
  let typed = "";
  return {
    content: () => ({
      title: `The last pane of ${tree.name} has closed`,
      lines: [
        [[shortPath(tree.path), THEME.strong]],
        ...keeps.map(({ detail }): Span[] => [[`It ${detail}.`, THEME.notice]]),
        [["A removal can be undone with `rimz worktree restore`.", THEME.faint]],
        [],
        [[`Choose (${answers.join("/")}) [keep]: `], [typed]],
      ],
      promptLine: keeps.length + 3,
    }),
    press(key) {
      if (isCancel(key) || key.name === "ctrl+d") return view.reclaimer.answer(question, "keep");
      if (key.name !== "enter") return void (typed = editLine(typed, key));
      // The first answer is the default, since every answer starts with nothing.
      const answer = answers.find((answer) => answer.startsWith(typed.trim().toLowerCase()));
      typed = "";
      if (answer) view.reclaimer.answer(question, answer);
    },
    paste: (text) => void (typed = pasteIntoLine(typed, text)),
  };
}
