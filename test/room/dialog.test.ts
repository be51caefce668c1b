import { expect, test } from "vitest";
import { showsDialog } from "../../src/room/input/dialog.ts";

/** The cursor is on the last line. */
const check = (screen) => showsDialog({ lines: screen.split("\n"), cursorRow: screen.split("\n").length - 1 });

test.each([
  "Overwrite it? [y/N] ",
  "Add file to the chat? (Y)es/(N)o [Yes]: ",
  "Do you trust this folder?\n❯ No, exit\n  Yes\n\nEnter to confirm · Esc to cancel\n",
  "│ Allow this command?\n│ ● 1. Allow once\n│   2. Allow for this session\n│   3. No (esc)\n╰──────╯\n",
])("a question: %j", (screen) => expect(check(screen)).toBe(true));

test.each([
  "got: shall I? (y/n)\n",
  "> 1. read the code\n  2. fix the bug\n\n> ",
  "Enter to confirm\none\ntwo\n> ",
  "",
])("no question: %j", (screen) => expect(check(screen)).toBe(false));
