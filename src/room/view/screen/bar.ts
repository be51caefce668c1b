// The last line: the tabs, and what the user can press next.
import type { RoomCommand } from "../../../config/tables/room-keys.ts";
import type { Frame } from "../../../terminal/frame.ts";
import { textWidth, truncate } from "../../../terminal/width.ts";
import type { Tab } from "../../model/tab.ts";
import type { Status } from "../../statuses.ts";
import { placeKey, placeName } from "../../trees/elsewhere.ts";
import type { Popup } from "../popups.ts";
import type { Hotspot, View } from "../view.ts";
import { drawSpans, type Span, widthOf } from "../widgets/spans.ts";
import { lookOf, THEME } from "../widgets/theme.ts";

type Hint = [key: string | undefined, does: string];

const FLASH_ROWS = 4;

const PREFIX_HINTS: [RoomCommand, string][] = [
  ["detach", "detach"],
  ["help", "help"],
  ["new-work", "new work"],
  ["sidebar", "sidebar"],
  ["split-right", "split"],
  ["zoom", "zoom"],
  ["close", "close"],
  ["choose-pane", "panes"],
  ["next-tab", "next tab"],
  ["scroll", "scroll"],
];

const SCROLL_HINTS: Hint[] = [
  ["q", "back"],
  ["?", "search"],
  ["v", "select"],
  ["y", "copy"],
];

export function drawBar(frame: Frame, view: View, y: number): Hotspot[] {
  const waiting = blockedOutOfSight(view);
  const alarm = drawAlarm(frame, view, y, waiting);
  const columns = alarm[0]?.rect.x ?? frame.cols;
  const message = messageOf(view);
  const choices = hintChoices(view, waiting.length > 0);
  const least = message ? Math.max(widthOf(message), 12) : alarm.length > 0 ? 40 : 12;
  const hints = choices.find((spans) => widthOf(spans) + least <= columns) ?? (message ? [] : (choices.at(-1) ?? []));
  const hintWidth = Math.min(widthOf(hints), columns);
  drawSpans(frame, columns - hintWidth, y, hints, hintWidth);
  if (!message) return [...alarm, ...drawTabs(frame, view, y, columns - hintWidth - 1)];
  drawSpans(frame, 0, y, message, columns - hintWidth);
  if (view.flash && widthOf(message) > columns) drawLongFlash(frame, view.flash, y, columns);
  return alarm;
}

/** It grows up from the bar, since its end is often the command to run. */
function drawLongFlash(frame: Frame, text: string, y: number, width: number): void {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && textWidth(`${last} ${word}`) < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(` ${word}`);
  }
  const shown = lines.slice(0, Math.min(FLASH_ROWS, y + 1));
  shown.forEach((line, index) => {
    const top = y - shown.length + 1 + index;
    frame.fill({ x: 0, y: top, width, height: 1 }, " ", THEME.notice);
    drawSpans(frame, 0, top, [[line, THEME.notice]], width);
  });
}

/** Every blocked agent but the one that has the keyboard. */
function blockedOutOfSight({ room, elsewhere, active, popup }: View) {
  const visited = popup?.request.place && placeKey(popup.request.place);
  return [
    ...room.panes.flatMap((pane) =>
      pane !== active && pane.status === "blocked" ? { name: `#${pane.channel}`, target: pane } : [],
    ),
    ...elsewhere.blocked.flatMap((place) =>
      placeKey(place) === visited ? [] : { name: placeName(place), target: place },
    ),
  ];
}

/** Without a sidebar, the end of the bar names who is blocked or cannot be heard, and nothing covers that. */
function drawAlarm(frame: Frame, { tab, elsewhere }: View, y: number, waiting: ReturnType<typeof blockedOutOfSight>) {
  const [first, unheard] = [waiting[0], elsewhere.silent[0]];
  if (tab?.area.x || !(first ?? unheard)) return [];
  const { mark, style } = lookOf({ status: "blocked" });
  const cut = (name: string) => truncate(name, Math.floor(frame.cols / 5));
  const more = waiting.length > 1 ? ` +${waiting.length - 1}` : "";
  const spans: Span[] = first
    ? [[` ${mark} ${cut(first.name)}${more} `, { ...style, inverse: true }]]
    : [[` ${cut(unheard ?? "")}: no answer `, THEME.notice]];
  const width = Math.min(widthOf(spans), frame.cols);
  drawSpans(frame, frame.cols - width, y, spans, width);
  return [{ rect: { x: frame.cols - width, y, width, height: 1 }, target: first?.target }];
}

function messageOf({ active, scrolls, flash, overlay }: View): Span[] | undefined {
  const prompt = active && scrolls.get(active)?.prompt;
  if (prompt) return [[` search ${prompt.direction}: `, THEME.notice], [prompt.query], [" ", THEME.mode]];
  if (flash) return [[` ${flash} `, THEME.notice]];
  return active || overlay ? undefined : [[" closing… ", THEME.faint]];
}

/** The same advice at several lengths, the fullest first. */
function hintChoices({ keys, isAfterPrefix, active, popup, scrolls }: View, isNeeded: boolean): Span[][] {
  const shortened = (lead: Span[], hints: Hint[]) => {
    const spans = hints.flatMap(([key, does]): Span[][] =>
      key
        ? [
            [
              [` ${key}`, THEME.focus],
              [` ${does} `, THEME.faint],
            ],
          ]
        : [],
    );
    return spans.map((_, dropped) => [...lead, ...spans.slice(0, spans.length - dropped).flat()]);
  };
  const hints = PREFIX_HINTS.map(([command, does]): Hint => [keys.labelsOf(command)[0], does]);
  if (isAfterPrefix) return shortened([[` ${keys.prefixLabel} `, THEME.mode]], hints);
  if (active && scrolls.get(active)?.takesKeys) return shortened([[" scroll ", THEME.mode]], SCROLL_HINTS);
  const hide: Hint[] = popup ? [[keys.labelsOf("popup")[0], "hide"]] : [];
  const close: Hint[] = active?.isDead ? [[keys.labelsOf("close")[0], "close"]] : [];
  const alert: Hint[] = isNeeded ? [[keys.labelsOf("next-alert")[0], "go to who needs you"]] : [];
  return shortened(
    [
      [keys.prefixLabel, THEME.focus],
      [" then", THEME.faint],
    ],
    [...alert, ...hints.slice(0, 2), ...hide, ...close],
  );
}

/** The popups that were set aside come first, since nothing else tells of them. */
function drawTabs(frame: Frame, { room, popups, focused }: View, y: number, width: number): Hotspot[] {
  const aside = popups.setAside.map((pane) => ({ pane, spans: popupLabel(pane) }));
  const tabs = room.tabs.map((tab, index) => ({
    pane: tab.focused,
    spans: tabLabel(tab, index + 1, tab.focused === focused),
  }));
  const upToCurrent = () =>
    [...aside, ...tabs.slice(0, tabs.findIndex(({ pane }) => pane === focused) + 1)].flatMap(({ spans }) => spans);
  while (tabs[0] && tabs[0].pane !== focused && widthOf(upToCurrent()) > width) tabs.shift();
  let x = 0;
  return [...aside, ...tabs].map(({ pane, spans }) => {
    const used = drawSpans(frame, x, y, spans, width - x);
    x += used;
    return { rect: { x: x - used, y, width: used, height: 1 }, target: pane };
  });
}

function popupLabel(popup: Popup): Span[] {
  const { mark, style } = popup.exitCode ? lookOf(popup) : lookOf({ status: popup.isDead ? "done" : "working" });
  return [[` [${truncate(popup.address, 16)} `], [mark, style], ["]"]];
}

function tabLabel(tab: Tab, number: number, isCurrent: boolean): Span[] {
  if (isCurrent) return [[` ${number} ${tab.channel} `, THEME.chosen]];
  const having = (status: Status) => tab.panes.find((pane) => pane.status === status);
  const foremost = having("blocked") ?? tab.panes.find(({ isDead }) => isDead) ?? having("done") ?? having("working");
  const look = foremost && lookOf(foremost);
  const mark: Span[] = look ? [[`${look.mark} `, look.style]] : [];
  return [[` ${number}`, THEME.faint], [` ${tab.channel} `], ...mark];
}
