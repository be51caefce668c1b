import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyLabel, ROOM_COMMANDS } from "../../src/config/tables/room-keys.ts";
import { PARAMS } from "../../src/room/protocol.ts";
import { STATUSES } from "../../src/room/statuses.ts";
import { SCROLL_KEYS } from "../../src/room/view/controls/scroll-keys.ts";
import { PROJECT } from "../support/world.ts";

const page = (name) => readFileSync(join(PROJECT, "docs", name), "utf8");
const code = (words) => words.map((word) => `\`${word.replace("|", "\\|")}\``).join(" ");

test("the room's page lists the keys that the code binds", () => {
  const commands = Object.entries(ROOM_COMMANDS).map(
    ([name, { keys, does }]) => `| ${code(keys)} | ${does} | \`${name}\` |`,
  );
  const scrolling = SCROLL_KEYS.map(({ keys, does }) => `| ${code(keys.map(keyLabel))} | ${does} |`);
  for (const rows of [commands, scrolling]) expect(page("room.md")).toContain(`---|\n${rows.join("\n")}\n\n`);
});

test("every method and status is described", () => {
  for (const method of Object.keys(PARAMS)) expect(page("protocol.md")).toContain(`| \`${method}\` |`);
  for (const status of STATUSES) expect(page("messages.md")).toContain(`| \`${status}\` |`);
});
